"""The top of the feedback: the total, and how it comes about."""

from dataclasses import dataclass

from autograder.gradebook.standings import Standing
from autograder.reports.render import as_points, out_of, signed


@dataclass(frozen=True)
class Row:
    """A line of the table of marks."""

    title: str
    mark: str
    is_short: bool = False  # whether points were lost here
    exercise: int = 0  # its place among those that the feedback shows, from 1


def headline(standing: Standing) -> str:
    if standing.is_excused:
        return "Excused"
    if not standing.is_graded:
        return "No mark yet"
    total = out_of(standing.so_far, standing.state.lesson.points)
    if standing.unmarked:
        return f"{total} so far, with {len(standing.unmarked)} still to be marked by hand"
    return total


def remarks_on_total(standing: Standing) -> list[str]:
    if standing.is_excused:
        return ["This lesson is left out of your total for the term."]
    if not standing.is_graded:
        return [f"{standing.result.cause} This is not a zero. Ask your instructor what to do."]
    remarks = []
    if standing.given is not None:
        remarks.append(f"Your instructor gave a mark of {as_points(standing.given)} by hand.")
    if standing.holds:
        remarks.append("This mark is not final: your instructor has still to look at your file.")
    if standing.penalty:
        earned = as_points(standing.earned)
        penalty = as_points(standing.penalty)
        remarks.append(f"You earned {earned}, less {penalty} for handing in late.")
    return remarks


def adjustment_heading(standing: Standing) -> str:
    """Return what introduces the instructor's reason, or nothing if no adjustment counts."""
    if not standing.adjustment or standing.is_excused or not standing.is_graded:
        return ""
    return f"Your instructor adjusted the total by {signed(standing.adjustment.points)}:"


def closing_rows(standing: Standing) -> list[Row]:
    """Return what comes between the exercises' marks and the total."""
    rows = []
    if standing.penalty:
        rows.append(Row("Handed in late", signed(-standing.penalty), is_short=True))
    if standing.adjustment:
        change = standing.adjustment.points
        before = standing.earned - standing.penalty
        if before + change < 0:
            rows.append(Row("Adjustment, which stops at 0", signed(-before), is_short=True))
        else:
            rows.append(Row("Adjustment", signed(change), is_short=change < 0))
    return rows
