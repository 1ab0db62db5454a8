"""What the marking page is shown, and what becomes of the steps that it sends."""

import numpy as np
import pytest
from course_support import AUTOMATIC, cell, quiz_cells, read_csv, scores_in, write_solution
from marking_support import ESSAY, NO_MARK, WITH_RUBRIC, Tab, hand_in, ticked
from nbformat.v4 import new_code_cell
from sklearn.feature_extraction.text import TfidfVectorizer

from autograder.common.content import CONTENT
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.manual_marking.questions import questions_of
from autograder.manual_marking.similarity import cosine_likeness, similar_order
from autograder.notebooks.cells import Cell
from autograder.notebooks.guides import read_guide


def test_ticks_reach_the_gradebook_feedback_and_log_and_follow_an_edited_item(quiz):
    hand_in(quiz, ann="Size.", bob="Shape.", cy="Level.")
    tab = Tab(quiz)
    assert tab.mark("ann", ticked("1", "2", comment="Use $\\lambda$, **twice**.")) == []
    tab.mark("bob", ticked("1", adjust=0.25))
    tab.mark("cy", ticked("full"))
    assert quiz.totals() == {"ann": 8.5, "bob": 9.25, "cy": 10}
    assert tab.reprice("1", -2) == []
    assert quiz.totals() == {"ann": 7.5, "bob": 8.25, "cy": 10}
    assert scores_in(quiz.root, "quiz")["ann"]["quiz", "essay"] == 0.5
    for text in ("Quote the <em>loadings</em>.", "−2", "<strong>twice</strong>", "<mi>λ</mi>"):
        assert text in quiz.feedback()
    log = [line for line in read_csv(quiz.export("log")) if line["student_id"] == "bob"]
    assert [(line["marker"], line["before"], line["after"]) for line in log] == [
        ("first marker", "no mark", "2.25"),
        ("first marker", "2.25", "1.25"),
    ]
    quiz.revise(essay=WITH_RUBRIC.replace("- [-1] Quote", "- [-3] New.\n- [-1] Quote"))
    assert tab.look().seen["rubrics"][ESSAY][0]["points"] == -2
    quiz.mark("ann", 3)  # as nbgrader's own tools would
    assert tab.look().mark_of("ann") == NO_MARK | {"adjust": 3}
    assert quiz.totals()["ann"] == 10
    assert "loadings" not in quiz.feedback()
    assert tab.mark("cy", NO_MARK) == []
    assert quiz.totals()["cy"] == "1 to mark"


def test_older_knowledge_never_overwrites_newer_work(quiz):
    hand_in(quiz, ann="Size.", bob="Shape.")
    first = Tab(quiz)
    second, stale = Tab(quiz, first.session), Tab(quiz, first.session)
    step = {"id": "sent twice", "marks": [first.change("ann", ticked("1"))]}
    first.send(**step)
    assert second.mark("ann", ticked("none")) == ["The mark was changed elsewhere in the meantime."]
    first.mark("ann", NO_MARK)
    assert first.send(**step) == []
    assert first.mark_of("ann") == NO_MARK
    first.mark("ann", ticked("2"))
    hand_in(quiz, ann="It is size.", bob="It is shape.")
    assert "changed in the meantime" in stale.mark("bob", ticked("full"))[0]
    assert quiz.totals() == {"ann": "1 to mark", "bob": "1 to mark"}
    changed = stale.answers()["ann"]
    assert "Size." in changed["earlier"]["html"]
    assert "It is size." in changed["html"]
    stale.mark("ann", ticked("1"))
    assert quiz.totals()["ann"] == 9
    hand_in(quiz, ann="Size.")
    assert stale.look().mark_of("ann") == ticked("2")  # the mark that this answer was given
    assert quiz.totals()["ann"] == 9.5


def test_failures_are_grouped_by_mistake_and_full_credit_takes_them_out_of_the_report(quiz):
    for student, code in (("ann", "data.cov()"), ("bob", "np.cov(data.T)"), ("cy", "np.eye(2)")):
        source = f"def spectrum(data): return np.linalg.eigvalsh({code})[::-1]"
        quiz.submit(student, quiz.worked(spectrum=source, essay=" Size. "))
    quiz.submit("di", quiz.worked(essay="Size."))
    quiz.submit("ed", quiz.worked(essay="Size."))
    quiz.submit("ed", b"a picture", "sketch.png")
    quiz.grade()
    tab = Tab(quiz)
    groups = {name: answer["group"] for name, answer in tab.answers("quiz/hidden").items()}
    assert groups.keys() == {"ann", "bob", "cy"}
    assert groups["ann"] == groups["bob"] != groups["cy"]
    assert (
        tab.answers()["ann"]["group"]
        == tab.answers()["di"]["group"]
        != tab.answers()["ed"]["group"]
    )
    assert "data:image/png;base64,YSBwaWN0dXJl" in str(tab.session.work(tab.handles["ed"]))
    mark = quiz.work()["quiz"].marks["hidden"]
    assert f">{mark.mistake}<" in quiz.report()
    for question in ("quiz/visible", "quiz/hidden"):
        tab.send(marks=[tab.change(who, ticked("full"), question) for who in ("ann", "bob")])
    tab.mark("ann", ticked("none"))
    assert quiz.totals()["ann"] == AUTOMATIC
    assert mark.message[:25] in quiz.feedback()
    assert f">{mark.mistake}<" not in quiz.report()


def test_a_hold_is_accepted_and_taken_back_in_the_page(quiz):
    quiz.submit("ann", quiz.worked(blank=True))
    quiz.grade()
    tab = Tab(quiz)
    (held,) = tab.seen["class"]["held"]
    assert "GUIDANCE" in tab.seen["class"]["questions"][0]["guide"]
    assert tab.send(holds=[held | {"is_accepted": True, "version": "older"}])
    tab.send(holds=[held | {"is_accepted": True}])
    assert quiz.totals() == {"ann": 0}
    tab.send(holds=[held | {"is_accepted": False}])
    assert quiz.totals() == {"ann": "held"}
    with quiz.course.locked(), pytest.raises(UserError, match="Another pca-course command"):
        tab.look()


def test_like_answers_follow_each_other():
    texts = ["the size of the flower", "signs are arbitrary", "flower size", "arbitrary signs", "?"]
    place = similar_order(texts).index
    assert abs(place(0) - place(2)) == abs(place(1) - place(3)) == 1
    assert similar_order(["", " ", ""]) == [0, 1, 2]


def test_likeness_is_that_of_scikit_learns_tf_idf():
    rng = np.random.default_rng(0)
    words = ["PC1", "pc1", "is", "size", "größe", "-", "0.62", "?"]
    texts = [" ".join(rng.choice(words, size)) for size in range(12)]
    vectors = TfidfVectorizer(token_pattern=r"\w+|\S", sublinear_tf=True).fit_transform(texts)
    np.testing.assert_allclose(cosine_likeness(texts), (vectors @ vectors.T).toarray(), atol=1e-6)


def test_a_rubric_item_that_adds_points_is_refused_with_its_place():
    with pytest.raises(UserError, match="item 2 of the rubric"):
        read_guide(Cell("markdown", "**Rubric**\n- [-1] Right.\n- [1] Wrong."))


@pytest.mark.parametrize("name", Course(CONTENT).lesson_names())
def test_each_bundled_question_has_a_rubric_on_the_number_keys_and_its_figures(name):
    lesson = Lesson.read(Course(CONTENT), name)
    (notebook,) = lesson.notebooks
    for question in (q for q in questions_of(lesson).values() if q.is_written):
        guide = read_guide(notebook.solution[notebook.positions[question.cell_name]])
        assert 3 <= len(guide.rubric) <= 8
        assert all(0 < -item.points <= question.points for item in guide.rubric)
        assert len(question.figures) >= len(guide.figures)
        assert "Rubric" not in question.guide + question.model_answer


def test_an_exercises_checks_have_titles_that_tell_them_apart():
    questions = questions_of(Lesson.read(Course(CONTENT), "11-trust")).values()
    titles = [question.title for question in questions if "Both distances" in question.title]
    assert [title.partition(" (")[2] for title in titles] == [
        "check 1 of 2)",
        "check 2 of 2)",
        "hidden test 1 of 2)",
        "hidden test 2 of 2)",
    ]


def test_a_comment_or_an_undone_rubric_edit_changes_no_mark(quiz):
    hand_in(quiz, ann="Size.", bob="Shape.")
    quiz.mark("ann", 4)
    tab = Tab(quiz)
    tab.mark("ann", tab.mark_of("ann") | {"comment": "You wrote n<p where you meant n>p."})
    tab.mark("bob", ticked("1", adjust=-1.5))
    tab.reprice("1", -2)
    assert quiz.totals() == {"ann": 11, "bob": 7}
    tab.reprice("1", -1)
    assert quiz.totals() == {"ann": 11, "bob": 7.5}
    assert "You wrote n&lt;p where you meant n&gt;p." in quiz.feedback()


def test_a_comment_on_a_wrong_answer_is_not_passed_off_as_one_on_its_correction(quiz):
    quiz.score(quiz.worked(size="size = 5"))
    tab = Tab(quiz)
    tab.mark("ann", NO_MARK | {"comment": "You counted columns."}, "quiz/counted")
    quiz.score(quiz.worked())
    assert "From the marker, on your earlier answer" in quiz.feedback()
    assert tab.look().mark("ann", NO_MARK, "quiz/counted") == []
    quiz.export()
    assert "From the marker" not in quiz.feedback()


def test_each_students_work_on_a_task_is_shown_and_marked_apart(quiz):
    task = cell("task", "Plot it, in a new cell.", markdown=True)
    task.metadata.nbgrader.update(task=True, points=2)
    write_solution(quiz.root, "quiz", [*quiz_cells(), task])
    for student in ("ann", "bob"):
        notebook = quiz.worked(essay="See my plot below.")
        notebook["cells"].append(new_code_cell(f"print('{student}' * 2)"))
        quiz.submit(student, notebook)
    quiz.grade()
    tab = Tab(quiz)
    assert "annann" in tab.answers("quiz/task")["ann"]["html"]
    for question in (ESSAY, "quiz/task"):
        assert len({answer["group"] for answer in tab.answers(question).values()}) == 2
