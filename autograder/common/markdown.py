"""Markdown as HTML that runs no script and fetches nothing, with its mathematics as MathML."""

import html
import re
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import mistune
import nh3

from autograder.common import maths

_MOST_CHARACTERS = 50_000  # some Markdown takes quadratic time; an essay has a tenth of this
_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif);base64,[A-Za-z0-9+/=]+")
# With a tag's name only if a tag follows: in "n<p and later n>p", the words are no attributes.
_OPENING = re.compile(
    r"""<(?:(?=/?(\w+)(?:\s+(?:[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>"']+)|open))*+\s*/?>))?"""
)
# The asterisks of 2*3*4 and x**2, which Markdown would take for emphasis.
_OPERATOR = re.compile(r"(?<=[0-9A-Za-zα-ω²)\]])\*\*?(?=[0-9A-Za-zα-ω(\[]|[-−.]\d)")
_STAR = "\ue02a"  # stands in for one while the text is parsed
# A long line that breaks off in a sentence was only wrapped to fit its writer's editor.
_WRAPPED = re.compile(r"^(.{80,}[\w,])<br>$", re.M)
# Code and mathematics, within which Markdown has no escapes.
_VERBATIM = re.compile(
    r"(```.*?```|~~~.*?~~~|`[^`\n]+`|\$\$.*?\$\$|\$[^$\n]+\$|(?<=\n\n)(?: {4}[^\n]*\n?)+)", re.S
)
_TAGS = (nh3.ALLOWED_TAGS - {"area", "map"}) | maths.TAGS
_ATTRIBUTES = {"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}} | maths.ATTRIBUTES


class _Renderer(mistune.HTMLRenderer):
    def inline_math(self, text: str) -> str:
        return maths.as_mathml(text.replace(_STAR, "*"), is_displayed=False)

    def block_math(self, text: str) -> str:
        return maths.as_mathml(text.replace(_STAR, "*"), is_displayed=True)

    def inline_html(self, html: str) -> str:
        return _shown_or_kept(html)

    def block_html(self, html: str) -> str:
        return _shown_or_kept(html)


def _shown_or_kept(markup: str) -> str:
    """Show a tag that would be removed as text, so that no word of an answer is lost with it."""
    return _OPENING.sub(lambda m: "<" if m[1] in _TAGS else "&lt;", markup)


def _address(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if _PICTURE.fullmatch(value) else None
    return value if attribute != "href" or value.startswith(("https://", "http://")) else None


_PLUGINS = ["table", "strikethrough", "math"]
_standard = mistune.create_markdown(renderer=_Renderer(escape=False), plugins=_PLUGINS)
_by_line = mistune.create_markdown(
    renderer=_Renderer(escape=False), plugins=_PLUGINS, hard_wrap=True
)


def as_html(source: str) -> str:
    """Render Markdown safely, as Jupyter would show it."""
    return _safe_html(source, _standard)


def typed_html(source: str) -> str:
    """Render an answer or a comment safely, keeping its line breaks and its arithmetic."""
    text = _OPERATOR.sub(lambda stars: _STAR * len(stars[0]), source)
    markup = _WRAPPED.sub(r"\1", _safe_html(text, _by_line))
    return markup.replace(_STAR, "*").replace(quote(_STAR), "*")


def typed_markdown(source: str) -> str:
    """Return Markdown that Jupyter shows with its line breaks and its arithmetic."""
    pieces = _VERBATIM.split(source)
    for at in range(0, len(pieces), 2):
        text = _OPERATOR.sub(lambda stars: r"\*" * len(stars[0]), pieces[at])
        pieces[at] = re.sub(r"(?<!\n)\n(?!\n)", "  \n", _shown_or_kept(text))
    return "".join(pieces)


def literal_markdown(text: str) -> str:
    """Return one line of Markdown that shows this text, with what is between backticks as code."""
    pieces = re.split(r"(`[^`]+`)", " ".join(text.split()))
    for at in range(0, len(pieces), 2):
        escaped = re.sub(r"[\\`*_\[\]$|~#]", r"\\\g<0>", pieces[at])
        pieces[at] = html.escape(escaped, quote=False)
    return "".join(pieces)


def _safe_html(source: str, parse: Any) -> str:
    """Pasted pictures are kept, and do not count towards the text's length."""
    pictures = _PICTURE.findall(source)
    numbers = iter(range(len(pictures)))
    text = _PICTURE.sub(lambda _: f"data:image/png;base64,{next(numbers)}", source)
    # mistune wants display mathematics on lines of its own, and Jupyter does not.
    text = re.sub(r"^\$\$([^$]+)\$\$[ \t]*$", lambda m: f"$$\n{m[1].strip()}\n$$", text, flags=re.M)
    try:
        markup = parse(text[:_MOST_CHARACTERS])
    except RecursionError:
        markup = f"<pre>{html.escape(text[:_MOST_CHARACTERS])}</pre>"
    if len(text) > _MOST_CHARACTERS:
        markup += "<p><em>The rest is in the notebook that was handed in.</em></p>"
    clean = nh3.clean(
        markup,
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=_address,
        filter_style_properties=maths.STYLES,
        url_schemes={"http", "https", "data"},
    )
    return re.sub(
        r'(?<=src=")data:image/png;base64,(\d{1,6})(?=")', lambda m: _nth(pictures, m), clean
    )


def _nth(pictures: list[str], match: re.Match[str]) -> str:
    number = int(match[1])
    if number >= len(pictures):
        return ""
    picture, pictures[number] = pictures[number], ""  # once only, or a copy would cost nothing
    return picture


lesson_html = lru_cache(maxsize=256)(as_html)


def inert_html(source: str) -> str:
    """A student's Markdown for the formgrader: one line of HTML, which neither its Markdown
    parser nor MathJax looks into."""
    return f'<div class="tex2jax_ignore">{typed_html(source).replace(chr(10), "&#10;")}</div>'
