"""Sphinx's settings. `python -m website` gathers the sources, and runs Sphinx with these."""

from autograder.common.content import TEMPLATES

project = "PCA in Python"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "website.mathml"]

# Read Markdown as Jupyter and a repository's viewer do.
myst_enable_extensions = ["dollarmath", "strikethrough"]
myst_dmath_double_inline = True
myst_dmath_allow_labels = False
myst_heading_anchors = 4
suppress_warnings = ["myst.strikethrough"]  # which says only that it needs HTML
smartquotes = False

# The docstrings are in NumPy's style, with code between single backticks.
default_role = "code"
napoleon_use_param = False
napoleon_custom_sections = [("Attributes", "params_style")]  # in which a line may name several
autodoc_typehints = "none"
autodoc_class_signature = "separated"
autodoc_member_order = "bysource"
autodoc_default_options = {"members": True, "exclude-members": "__init__, __new__"}
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = project
html_math_renderer = "mathml"
html_static_path = ["static", str(TEMPLATES / "maths.css")]
html_css_files = ["maths.css", "course.css"]
html_copy_source = False
html_show_copyright = False
html_use_index = False
html_domain_indices = False
