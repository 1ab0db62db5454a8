"""`init --from`: what goes on to next term, and what stays behind."""

import shutil

import pytest
from course_support import Quiz, quiz_cells, write_solution
from marking_support import Tab, hand_in

from autograder.commands.drop import drop_exercise
from autograder.commands.due import set_due_date
from autograder.commands.next_term import start_next_term
from autograder.common.errors import UserError
from autograder.common.files import read_folder, write_file
from autograder.course import bundled
from autograder.course.folder import CONFIG_FILE
from autograder.course.tables import course_secret
from autograder.gradebook.rubrics import rubrics_of
from autograder.opening import open_lesson


@pytest.mark.slow
def test_lessons_settings_and_rubrics_go_on_and_nothing_of_the_students(quiz, tmp_path):
    hand_in(quiz, annabelle="Size.")
    Tab(quiz).reprice("1", -2.5)
    quiz.configure("c.PerDayPenalty.per_cent = 7")
    set_due_date(quiz.course, "quiz", "2027-03-01", None)
    drop_exercise(quiz.course, "quiz", "2")
    quiz.solution.rename(quiz.solution.with_stem("renamed"))
    quiz.rename("week")
    quiz.release()
    write_file(quiz.root / "class.csv", "id\nannabelle\n")
    secret = course_secret(quiz.course)

    start_next_term(tmp_path / "next", quiz.root)
    new = Quiz.at(tmp_path / "next", quiz.launcher, "week")
    assert not any(b"annabelle" in content for content in read_folder(new.root).values())
    assert course_secret(new.course) != secret
    assert new.course.config.PerDayPenalty.per_cent == 7
    new.grade({"bo.ipynb": new.file(essay="")})
    new.release()
    with open_lesson(new.course, "week") as state:
        assert rubrics_of(state.lesson, state.records)["renamed/essay"][0].points == -2.5
        assert (state.rows.due_date(), state.lesson.points) == (None, 10)


def test_it_says_which_bundled_lessons_are_newer(quiz, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(bundled, "CONTENT", content := tmp_path / "bundled")
    for name in ("same", "edited", "newer", "both", "unknown"):
        write_solution(content, name, quiz_cells())
        bundled.copy_bundled(name, quiz.root)
    (quiz.root / "solutions/unknown" / bundled.ORIGIN_FILE).unlink()
    for name in ("edited", "both"):
        write_solution(quiz.root, name, quiz_cells()[:-1])
    for name in ("newer", "both", "unknown", "added"):
        write_solution(content, name, quiz_cells()[:-2])
    shutil.move(quiz.root / "solutions/newer", quiz.root / "solutions/mine")
    start_next_term(tmp_path / "next", quiz.root)
    assert "pca-course has a newer version of: mine." in capsys.readouterr().out
    found = bundled.compare_with_bundled(Quiz.at(tmp_path / "next", None, "").course)
    assert found == bundled.Comparison(["mine"], ["both"], ["unknown"], ["added"])


def test_two_terms_never_share_a_gradebook_or_a_folder(quiz, tmp_path):
    for new, old, message in (
        (quiz.root, quiz.root, "already holds something"),
        (quiz.root / "next", quiz.root, "inside last term's"),
        (tmp_path / "next", tmp_path, f"has no {CONFIG_FILE}"),
    ):
        with pytest.raises(UserError, match=message):
            start_next_term(new, old)
    quiz.configure(f"c.CourseDirectory.db_url = {'sqlite:///' + str(tmp_path / 'one.db')!r}")
    with pytest.raises(UserError, match="db_url"):
        start_next_term(tmp_path / "next", quiz.root)
    assert not list((tmp_path / "next").iterdir())
