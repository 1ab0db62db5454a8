"""Spares a command the work that its libraries would do, for nothing, as they are imported."""

import atexit
import gc
import sys
from types import SimpleNamespace
from typing import Any

# jsonschema imports these if they are installed, for formats that no notebook uses.
_FORMAT_CHECKERS = ("rfc3987_syntax", "rfc3986_validator", "isoduration")
# Any import of nbgrader loads these, and with them Jupyter's server, which never runs in a command.
_SERVER_EXTENSIONS = ("assignment_list", "course_list", "formgrader", "validate_assignment")


def start_lightly() -> None:
    """Call this before the libraries are imported, and only in a process of our own."""
    modules: dict[str, Any] = sys.modules
    for name in _FORMAT_CHECKERS:
        modules.setdefault(name, None)
    unused = SimpleNamespace(load_jupyter_server_extension=None)
    for name in _SERVER_EXTENSIONS:
        modules.setdefault(f"nbgrader.server_extensions.{name}", unused)
    gc.set_threshold(50_000)  # the default spends a fifth of start-up on looking for cycles
    atexit.register(gc.freeze)  # and as long again on the way out
