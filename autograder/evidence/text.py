"""An answer as runs of tokens, which survive renaming, respacing and new comments."""

import builtins
import keyword
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from autograder.running.work import Work

Kind = Literal["prose", "code"]
KINDS: tuple[Kind, Kind] = ("prose", "code")
RUN: dict[Kind, int] = {"prose": 4, "code": 9}  # tokens in a run

_MOST_CHARACTERS = 20_000  # of one answer
_PICTURE = re.compile(r"data:image/\w+;base64,[A-Za-z0-9+/=]+")
_WORD = re.compile(r"\w+(?:[.'’]\w+)*")
_CODE = re.compile(
    r"""(?P<comment>\#.*|\"{3}[^"]*+\"{3})|(?P<text>"[^"\n]*+"|'[^'\n]*+')"""
    r"""|(?P<name>(?<![.\w])[^\W\d]\w*+)|\w+|\S"""
)
_OF_PYTHON = set(dir(builtins))
_PLAIN_VALUE = re.compile(
    r"""^\w++ *+= *+(?:"[^"\n]*+"|'[^'\n]*+'|True|False|None|[-\d.,:()\[\]{} ])++(?:#.*)?\r?$""",
    re.M,
)


class Token(NamedTuple):
    text: str
    start: int
    end: int
    outline: str = ""  # "name" or "value", for code that is one of those


@dataclass(frozen=True)
class AnswerText:
    """What a student wrote for one exercise. Comments in code count as prose."""

    title: str
    text: str
    tokens: dict[Kind, list[Token]]
    _runs: dict[Kind, list[int]] = field(default_factory=dict, compare=False)

    @cached_property
    def outline(self) -> "AnswerText":
        """The code with all names made the same, and all values, and without `name = value` lines.

        In an assignment those differ from table to table, even in a copy.
        """
        left_out = {at for line in _PLAIN_VALUE.finditer(self.text) for at in range(*line.span())}
        code = [
            Token(token.outline, token.start, token.end) if token.outline else token
            for token in self.tokens["code"]
            if token.start not in left_out
        ]
        return AnswerText(self.title, self.text, {"prose": [], "code": code})

    def runs(self, kind: Kind) -> list[int]:
        """Return a hash of the run that starts at each token."""
        if kind not in self._runs:
            texts = [token.text for token in self.tokens[kind]]
            shifted = (texts[at:] for at in range(RUN[kind]))
            self._runs[kind] = list(map(hash, zip(*shifted, strict=False)))
        return self._runs[kind]

    def covered(self, kind: Kind, runs: Collection[int]) -> list[Token]:
        """Return the tokens that lie in any of these runs."""
        starts = (at for at, run in enumerate(self.runs(kind)) if run in runs)
        places = {at for start in starts for at in range(start, start + RUN[kind])}
        return [self.tokens[kind][at] for at in sorted(places)]


def read_answer(title: str, cells: Iterable[Work], given_names: Collection[str]) -> AnswerText:
    """Read the cells as one answer, with every name that the student chose made the same."""
    text = ""
    tokens = {kind: list[Token]() for kind in KINDS}
    for cell in cells:
        start = len(text)
        text = f"{text}{_PICTURE.sub('', cell.source)}\n\n"[:_MOST_CHARACTERS]
        if cell.kind != "code":
            tokens["prose"] += _words(text, start, len(text))
            continue
        for found in _CODE.finditer(text, start):
            if found.lastgroup == "comment":
                tokens["prose"] += _words(text, *found.span())
            else:
                tokens["code"].append(_code_token(found, given_names))
    return AnswerText(title, text.rstrip(), tokens)


def _code_token(found: re.Match[str], given_names: Collection[str]) -> Token:
    word = found[0]
    start, end = found.span()
    if found.lastgroup == "text":
        return Token(word[1:-1], start, end, "value")
    if word.isdigit() or word in ("True", "False"):
        return Token(word, start, end, "value")
    if found.lastgroup == "name" and not keyword.iskeyword(word):
        is_chosen = word not in _OF_PYTHON and word not in given_names
        return Token("name" if is_chosen else word, start, end, "name")
    return Token(word, start, end)


def _words(text: str, start: int, end: int) -> Iterator[Token]:
    return (Token(word[0].casefold(), *word.span()) for word in _WORD.finditer(text, start, end))


def highlighted(answer: AnswerText, tokens: Iterable[Token]) -> list[tuple[str, bool]]:
    """Return the answer's text in pieces, each with whether it is made of these tokens."""
    pieces: list[tuple[str, bool]] = []
    done = 0
    for token in sorted(tokens, key=lambda token: token.start):
        between = answer.text[done : token.start]
        if pieces and not _WORD.search(between):
            pieces[-1] = (pieces[-1][0] + answer.text[done : token.end], True)
        else:
            pieces += [(between, False), (answer.text[token.start : token.end], True)]
        done = token.end
    return [*pieces, (answer.text[done:], False)]
