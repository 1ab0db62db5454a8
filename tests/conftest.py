import os
import sys
from pathlib import Path

# The tests run side by side, one to a core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Stock nbgrader runs `alembic` and `python` from PATH.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

import pytest

from autograder.sandbox.launch import best_launcher


@pytest.fixture(scope="session")
def launcher():
    with best_launcher() as shared:
        shared.prepare([], [])
        yield shared


@pytest.fixture
def quiz(tmp_path, launcher):
    from course_support import Quiz

    return Quiz(tmp_path / "course", launcher)
