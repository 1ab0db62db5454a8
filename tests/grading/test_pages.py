"""The feedback, the report, and the notebook that the formgrader shows."""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html

from autograder.common.markdown import as_html, inert_html

COVARIANCE = "def spectrum(data):\n    return np.linalg.eigvalsh(data.cov())[::-1]"
ACTIVE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[link](javascript:alert(1))",
    '<a href="javascript:alert(1)">link</a>',
    "![](http://127.0.0.1:9/pixel.png)",
    "<svg><script>alert(1)</script></svg>",
    "<iframe src='http://127.0.0.1:9'></iframe><style>@import 'x';</style>",
    r"$\href{javascript:alert(1)}{x}$ $\text{</mtext><script>alert(1)</script>}$",
    "<math><mtext><table><mglyph><style><img src=x onerror=alert(1)>",
    "</div>\n\n<div>\n\n```mermaid\ngraph TD\n```\n\n\r\r<script>alert(1)</script>",
]


def assert_inert(html):
    for tag in BeautifulSoup(html, "html.parser").find_all():
        assert tag.name not in ("script", "iframe", "svg", "object", "link", "form")
        assert not [name for name in tag.attrs if name.startswith("on")]
        assert "javascript" not in tag.get("href", "")
        assert tag.get("src", "data:image/").startswith("data:image/")


@pytest.mark.parametrize("text", ACTIVE)
def test_markdown_is_inert_in_our_pages_and_through_the_formgraders_parser(text):
    assert_inert(as_html(text))
    assert_inert(markdown2html(inert_html(text)))


def test_no_word_of_an_answer_is_lost_to_what_looks_like_a_tag():
    text = BeautifulSoup(as_html("PC2 <PC1 and x<y so z>0, <unknown> too"), "html.parser").text
    assert text.strip() == "PC2 <PC1 and x<y so z>0, <unknown> too"


def test_mathematics_and_pasted_pictures_are_kept():
    html = as_html("$\\lambda_1$\n\n$$\\frac{a}{b}$$\n\n![](data:image/png;base64,iVBORw0KGgo=)")
    assert "<msub>" in html
    assert '<math display="block">' in html
    assert 'src="data:image/png;base64,iVBORw0KGgo="' in html


def test_a_students_script_is_inert_everywhere(quiz):
    script = "\n\n".join(ACTIVE)
    shows = f"from IPython.display import *\ndisplay(HTML({script!r}), Javascript('alert(1)'))\n"
    notebook = quiz.file(essay=script, size=f"{shows}raise ValueError({script!r})")
    quiz.grade({"<img src=x onerror=alert(1)>_7_assignsubmission_file_/<script>.ipynb": notebook})
    (student,) = quiz.export()
    assert_inert(quiz.feedback(student))
    assert_inert(quiz.report())
    autograded = nbformat.read(quiz.root / "autograded" / student / "quiz/quiz.ipynb", 4)
    nbformat.validate(autograded)
    for cell in autograded.cells:
        assert_inert(markdown2html(cell.source) if cell.cell_type == "markdown" else "")
        assert all(
            set(output.get("data", {})) <= {"text/plain"} for output in cell.get("outputs", [])
        )
    with quiz.gradebook() as gradebook:
        assert not re.search("[<>]", f"{gradebook.students[0].to_dict()}")


def test_feedback_explains_each_exercise(quiz):
    quiz.score(quiz.worked(spectrum=COVARIANCE))
    quiz.mark("ann", 2, "Say <more>.")
    quiz.export()
    text = " ".join(BeautifulSoup(quiz.feedback(), "html.parser").text.split())
    for expected in ("4 / 10", "Write spectrum", "data.cov()", "covariance matrix", "Say <more>."):
        assert expected in text
    assert "To reread: Variances" in text
    assert not re.search(r"https?://", quiz.feedback())


def test_nothing_hidden_reaches_the_feedback(quiz):
    spy = (
        "seen = []\ndef spectrum(data):\n    seen.append(data); print(data.columns)\n"
        "    if 'x1' in data: raise type('LEAK' + data.columns[0], (Exception,), {})(data.columns)"
    )
    quiz.score(quiz.worked(spectrum=spy, size="print([list(d) for d in seen], In)"))
    autograded = (quiz.root / "autograded/ann/quiz/quiz.ipynb").read_text(encoding="utf-8")
    assert "mec" in quiz.feedback()
    for secret in ("'x2'", "LEAKx1", "4242", "eigvalsh", "GUIDANCE"):
        assert secret not in re.sub(
            r'"checksum": "\w+"|sealed\(.*?\)', "", quiz.feedback() + autograded
        )


def test_the_report_counts_mistakes_and_names_who_made_them(quiz):
    for student in ("ann", "bob"):
        quiz.submit(student, quiz.file(spectrum=COVARIANCE))
    quiz.submit("cy", quiz.file())
    quiz.submit("di", quiz.file())
    quiz.grade()
    rows = [" ".join(row.text.split()) for row in BeautifulSoup(quiz.report(), "html.parser")("tr")]
    assert any(re.fullmatch(r"not scaled.* 2 Exercise 1 ann, bob", row) for row in rows)
    assert "Exercise 1 50 % 2.5 / 5" in rows


def test_a_formula_loses_no_words_and_keeps_only_the_styles_of_its_layout():
    assert "<mi>x</mi>" in as_html("$50 % x$")
    assert r"<code>\unknown{&lt;}</code>" in as_html(r"$\unknown{<}$")
    cell = (
        '<math><mtable><mtr><mtd style="position: fixed; text-align: left">a</mtd></mtr></mtable>'
    )
    assert '<mtd style="text-align:left">' in as_html(cell)
