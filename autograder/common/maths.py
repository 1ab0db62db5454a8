"""LaTeX as MathML, and the parts of MathML that a cleaned page may keep."""

import html
import re

from math_core import LatexError, LatexToMathML

_MOST_CHARACTERS = 2000
_converter = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)

TAGS = {
    *("math", "mi", "mn", "mo", "ms", "mtext", "mspace", "mrow", "mstyle", "mpadded", "mphantom"),
    *("mfrac", "msqrt", "mroot", "menclose", "mtable", "mtr", "mtd"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover"),
}
_OF_LAYOUT = {"displaystyle", "scriptlevel"}
ATTRIBUTES = {
    "math": {"display"},
    "menclose": {"notation"},
    "mfrac": {"linethickness", *_OF_LAYOUT},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "symmetric", "movablelimits", "lspace", "rspace", "minsize", "maxsize"},
    "mover": {"accent"},
    "mrow": _OF_LAYOUT,
    "mspace": {"width"},
    "mtable": {"style", *_OF_LAYOUT},
    "mtd": {"style"},
    "munder": {"accentunder"},
}
# Those that line up a table's columns, and draw its rules.
STYLES = {
    *("text-align", "justify-items", "padding-left", "padding-right", "width"),
    *("border-left", "border-right", "border-top", "border-bottom"),
}


def as_mathml(latex: str, is_displayed: bool) -> str:
    """Return the formula or, if it cannot be converted, its source as code."""
    # To LaTeX a bare % begins a comment, but whoever typed "50 % of it" wants it read.
    formula = re.sub(r"(?<!\\)%", r"\\%", latex)
    try:
        if len(formula) <= _MOST_CHARACTERS:
            return _converter.convert_with_local_state(formula, displaystyle=is_displayed)
    except LatexError:
        pass
    return f"<code>{html.escape(latex)}</code>"
