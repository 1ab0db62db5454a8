"""Derives a deck of slides from a lesson's tagged cells."""

import re
from dataclasses import dataclass, field, replace

from autograder.course.saved_outputs import SavedCell
from autograder.notebooks.cells import FOLDED, SLIDE_ONLY_TAG, Cell, Role, titles
from autograder.notebooks.lesson_notebook import Exercise, Notebook
from autograder.slides.exhibits import Exhibit, Exhibits
from autograder.slides.linked_pictures import embed_pictures

SLIDE_TAGS = {"slide", "question", SLIDE_ONLY_TAG}
_BESIDE = "beside:"  # starts a tag that names the cell whose output goes with a slide's text
_LONGEST_HAND_OVER = 80  # characters
_LEAD_IN = re.compile(r"\A\s*(?:> *)?\*\*([^*]{1,70}?(?:\?|(?=[.:])))[.:]?\*\*\s*")


@dataclass
class Slide:
    """`text` and `notes` are Markdown."""

    title: str
    section: str = ""
    kind: str = "idea"  # or "title", "question" or "exercises"
    text: str = ""
    exhibit: Exhibit | None = None
    exercises: list[str] = field(default_factory=list)  # the titles of those to do next
    has_steps: bool = False  # whether its text appears a part at a time
    notes: list[str] = field(default_factory=list)

    @property
    def hand_over(self) -> str:
        """Its exercises' titles or, if those would not fit on one line, their numbers."""
        titles = " · ".join(self.exercises)
        if len(titles) <= _LONGEST_HAND_OVER:
            return titles
        return " · ".join(title.partition(":")[0] for title in self.exercises)


@dataclass
class Deck:
    slides: list[Slide]
    faults: list[str]  # a sentence for each thing that is not shown as it should be


def is_tagged(notebook: Notebook) -> bool:
    return any(SLIDE_TAGS & set(cell.tags) for cell in notebook.released)


def deck_of(notebook: Notebook, saved: list[SavedCell]) -> Deck:
    """Return a slide for each tagged cell or, in a lesson with no tags, for each figure.

    All text comes from the students' version. Untagged prose becomes the notes of the slide
    before it or, after a heading or an exercise, of the next.
    """
    builder = _Builder(notebook, Exhibits(notebook, saved))
    for position in range(len(notebook.released)):
        builder.add(position)
    return builder.finish()


class _Builder:
    def __init__(self, notebook: Notebook, exhibits: Exhibits) -> None:
        self._notebook = notebook
        self._exhibits = exhibits
        self._is_tagged = is_tagged(notebook)
        self._exercises = {exercise.answer: exercise for exercise in notebook.exercises}
        self._beside_text = {name for cell in notebook.released for name in cell.tagged(_BESIDE)}
        self._sections = titles(notebook.released, deepest=2)
        self._headings = _headings(notebook)
        self._deck = Deck([_title_slide(notebook)], [])
        self._waiting: list[str] = []  # notes for the next slide
        self._follows_a_slide = True

    def add(self, position: int) -> None:
        cell = self._notebook.released[position]
        is_slide = bool(SLIDE_TAGS & set(cell.tags))
        if position in self._exercises:
            self._hand_over(self._exercises[position])
        elif cell.role is Role.GIVEN:
            if cell.name in self._beside_text and "slide" not in cell.tags:
                return
            if is_slide or (not self._is_tagged and self._exhibits.has_picture(position)):
                self._add_outputs(position)
        elif cell.role is Role.PROSE and is_slide:
            self._add_prose(position)
        elif cell.role is Role.PROSE and position:
            self._add_notes(position)

    def finish(self) -> Deck:
        slides = self._deck.slides
        shown = [(slide.exhibit, bool(slide.text.strip())) for slide in slides if slide.exhibit]
        for name in self._exhibits.redraw(shown):
            self._deck.faults.append(
                f"Running {name} drew no figure, so its slide has the saved one, whose text may "
                "be small."
            )
        return self._deck

    def _append(self, slide: Slide, position: int) -> None:
        slide.section = self._sections[position]
        slide.notes = [
            *self._waiting,
            *slide.notes,
            *(slide.exhibit.notes if slide.exhibit else []),
        ]
        self._deck.slides.append(slide)
        self._waiting = []
        self._follows_a_slide = True

    def _hand_over(self, exercise: Exercise) -> None:
        """Name the exercise below the last slide of its section, or on a slide of its own."""
        if self._is_tagged and not self._notebook.is_optional(exercise):
            if len(self._deck.slides) == 1 or self._deck.slides[-1].section != exercise.section:
                self._append(Slide("Now, in your notebook", kind="exercises"), exercise.answer)
            self._deck.slides[-1].exercises.append(exercise.title)
        self._follows_a_slide = False

    def _shown(self, position: int) -> list[Exhibit]:
        if why := self._exhibits.why_not_shown(position):
            name = self._notebook.released[position].name or self._headings[position]
            self._deck.faults.append(f"Left out {name}, which {why}.")
            return []
        return self._exhibits.of(position)

    def _add_outputs(self, position: int) -> None:
        for exhibit in self._shown(position):
            title = exhibit.caption or self._headings[position]
            title = re.sub(r"^[a-z]+\b(?![_.(])", lambda word: word[0].capitalize(), title)
            self._append(Slide(title, exhibit=exhibit), position)

    def _add_prose(self, position: int) -> None:
        cell = self._notebook.released[position]
        slide = _prose_slide(cell, self._headings[position])
        slide.text, missing = embed_pictures(slide.text, self._notebook.folder)
        for link in missing:
            self._deck.faults.append(
                f"Left out {link}, which is not a PNG, JPEG or GIF file in the lesson's folder."
            )
        for name in cell.tagged(_BESIDE)[:1]:
            if name not in self._notebook.positions:
                self._deck.faults.append(
                    f"“{slide.title}” goes beside {name}, but no cell that is set has that id."
                )
            elif exhibits := self._shown(self._notebook.positions[name]):
                slide.exhibit = replace(exhibits[0], code="")
        self._append(slide, position)

    def _add_notes(self, position: int) -> None:
        text = _without_prompt(self._notebook, position)
        before, *after = re.split(r"^#{2,6} +(.+)$", text, flags=re.M)
        (self._deck.slides[-1].notes if self._follows_a_slide else self._waiting).append(before)
        self._waiting += after[1::2]
        self._follows_a_slide &= not after


def _headings(notebook: Notebook) -> list[str]:
    """Return the heading that each cell stands under, passing over those of exercises."""
    of_exercises = {exercise.title for exercise in notebook.exercises}
    pairs = zip(titles(notebook.released), titles(notebook.released, deepest=2), strict=True)
    return [
        re.sub(r"^\d+\. +", "", section if nearest in of_exercises else nearest)
        for nearest, section in pairs
    ]


def _title_slide(notebook: Notebook) -> Slide:
    title, question = notebook.opening
    notes = [_without_headings(cell) for cell in notebook.released[:1] if cell.role is Role.PROSE]
    return Slide(title, kind="title", text=question, notes=notes)


def _without_headings(cell: Cell) -> str:
    text = cell.source
    for heading in cell.headings:
        text = text.replace(heading[0], "", 1)
    return text.strip()


def _without_prompt(notebook: Notebook, position: int) -> str:
    cell = notebook.released[position]
    of_exercises = {exercise.title for exercise in notebook.exercises}
    starts = (heading.start() for heading in cell.headings if heading[2] in of_exercises)
    return _unfolded(cell.source[: next(starts, len(cell.source))])


def _unfolded(text: str) -> str:
    return re.sub(r"</?details>|<summary>.*?</summary>", "", text, flags=re.S)


def _prose_slide(cell: Cell, heading: str) -> Slide:
    text = _without_headings(cell)
    notes = [_unfolded(folded) for folded in FOLDED.findall(text)]
    text = FOLDED.sub("", text)
    if lead_in := _LEAD_IN.match(text):
        heading = lead_in[1]
        text = text[lead_in.end() :]
    kind = "question" if "question" in cell.tags else "idea"
    text = re.sub("^> ?", "", text, flags=re.M)
    return Slide(heading, kind=kind, text=text, has_steps="steps" in cell.tags, notes=notes)
