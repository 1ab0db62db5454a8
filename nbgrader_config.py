"""Makes this checkout a course folder, so that `pca-course release` regenerates lessons/."""

from autograder.course.nbgrader_setup import configure

configure(get_config())  # noqa: F821
