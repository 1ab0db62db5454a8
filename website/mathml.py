"""A Sphinx extension that writes mathematics as MathML, which needs no script and no network."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from autograder.common.maths import as_mathml

_logger = logging.getLogger(__name__)


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_write_formula, None), (_write_formula, None))


def _write_formula(writer: Any, node: Any) -> None:
    is_displayed = isinstance(node, nodes.math_block)
    markup = as_mathml(node.astext(), is_displayed)
    if not markup.startswith("<math"):
        _logger.warning("This formula cannot be converted: %s", node.astext(), location=node)
    tag = "div" if is_displayed else "span"
    writer.body.append(f'<{tag} class="formula">{markup}</{tag}>')
    raise nodes.SkipNode
