"""Makes this checkout a course folder, so that `pca-course release` regenerates lessons/."""

from pathlib import Path

from autograder.course.nbgrader_setup import configure

c = get_config()  # noqa: F821
configure(c)

# Not the assignments: their tables come from a secret, which `pca-course init` makes for a course.
c.Course.lessons = sorted(folder.name for folder in Path(__file__).parent.glob("solutions/[0-9]*/"))
