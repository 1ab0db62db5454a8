"""The reasons to doubt whose a submission is."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from autograder.record.attempt import Sender
from autograder.record.class_list import ClassList
from autograder.record.hold import Hold, Reason
from autograder.record.ledger import Ledger, Submission
from autograder.record.names import folded, names_no_person, words

_MOST_NAMED = 3
_SHORTEST_TELLING = 3  # letters in a name, for it not to turn up inside others by chance


def about_a_newcomer(
    sender: Sender, known: ClassList, had_work: Collection[str], has_namesake: bool
) -> Hold | None:
    """Say who else a sender might be, who is about to get an id of their own."""
    ids, is_exact = known.everyone.find(sender.name)
    ids = [other for other in ids if not (sender.lms_id and known.get(other).lms_user_id)]
    if not is_exact:
        ids = [other for other in ids if other in had_work or known.is_listed(other)]
    if ids:
        others = " or ".join(map(known.label, ids[:_MOST_NAMED]))
        # Moodle's number tells namesakes apart in one lesson only, and so would split their terms.
        has_lasting_key = bool(sender.lms_id or sender.username)
        withholds = not has_lasting_key and (is_exact or any(map(known.is_listed, ids)))
        return Hold(Reason.MAY_BE_ANOTHER, detail=(others,), withholds=withholds)
    if has_namesake and sender.name and not sender.lms_id:
        return Hold(Reason.NAMESAKE, withholds=not sender.has_lms_key)
    return Hold(Reason.NOT_ON_ROSTER, withholds=False) if known.has_roster else None


def about_a_replacement(sender: Sender) -> Hold | None:
    """Doubt a file that replaces a student's work, if only a name such as "homework" links them."""
    if sender.has_lms_key or not names_no_person(sender.name):
        return None
    return Hold(Reason.ANYONES_FILE, detail=(sender.name,))


def about_new_members(before: list[str], after: list[str], known: ClassList) -> Iterator[Hold]:
    if before and (moved := set(before) ^ set(after)):
        yield Hold(Reason.GROUP_CHANGED, detail=(", ".join(map(known.label, sorted(moved))),))


class SenderHolds:
    """Finds the holds that show only beside the rest of the class."""

    def __init__(self, ledger: Ledger, known: ClassList) -> None:
        self._known = known
        self._groups_of = defaultdict(list)
        self._are_names_known = False
        for holder in ledger.submitters:
            for member in ledger.of(holder).members:
                self._groups_of[member].append(holder)
            if sender := ledger.of(holder).sender_at("Canvas"):
                self._are_names_known |= not sender.is_anonymous

    def on(self, student: str, submission: Submission, is_anonymous: bool) -> Iterator[Hold]:
        is_enrolled = self._known.is_listed(student) or submission.members
        for doubt in submission.doubts:
            # What is only listed about a newcomer, a roster settles by having them.
            if doubt.withholds or not is_enrolled:
                yield doubt
        for member in submission.members or [student]:
            for other in self._groups_of[member]:
                if other != student:
                    yield Hold(Reason.IN_TWO_SUBMISSIONS, students=(member, other))
        if submission.has_unsure_members:
            yield Hold(Reason.GROUP_UNSURE)
        sender = submission.sender_at("Canvas")
        if sender and sender.is_group and not submission.members:
            yield Hold(Reason.GROUP_WITHOUT_MEMBERS, withholds=False)
        elif sender and not submission.members and self._is_under_another_name(student, sender):
            yield Hold(Reason.MAY_BE_A_GROUP, detail=(sender.name,), withholds=False)
        if is_anonymous and self._are_names_known:
            yield Hold(Reason.STILL_ANONYMOUS)

    def _is_under_another_name(self, student: str, sender: Sender) -> bool:
        """Whether Canvas's name for the work has no part of the name that the roster gives."""
        parts = words(self._known.get(student).name)
        if sender.is_anonymous or not (parts and self._known.is_listed(student)):
            return False
        telling = [part for part in parts if len(part) >= _SHORTEST_TELLING] or parts
        return not any(part in folded(sender.name) for part in telling)
