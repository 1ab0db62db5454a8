"""A Sphinx extension that writes mathematics as MathML, which needs no script and no network."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from autograder.common.maths import as_mathml

_PUNCTUATION = tuple(".,:;?)")
_logger = logging.getLogger(__name__)


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_write_formula, None), (_write_formula, None))
    app.connect("doctree-resolved", _join_punctuation)


def _join_punctuation(_app: Sphinx, page: Any, _name: str) -> None:
    """Give each formula the full stop that follows it, or a browser may break the line between."""
    for formula in list(page.findall(nodes.math)):
        after = formula.next_node(descend=False, siblings=True)
        if isinstance(after, nodes.Text) and after.startswith(_PUNCTUATION):
            formula["punctuation"] = after[0]
            formula.parent.replace(after, nodes.Text(after[1:]))


def _write_formula(writer: Any, node: Any) -> None:
    is_displayed = isinstance(node, nodes.math_block)
    markup = as_mathml(node.astext(), is_displayed)
    if not markup.startswith("<math"):
        _logger.warning("This formula cannot be converted: %s", node.astext(), location=node)
    tag = "div" if is_displayed else "span"
    writer.body.append(f'<{tag} class="formula">{markup}{node.get("punctuation", "")}</{tag}>')
    raise nodes.SkipNode
