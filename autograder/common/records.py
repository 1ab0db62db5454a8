"""Reads and writes the JSON records that we keep in a course folder, each with its format."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from autograder.common.errors import UserError
from autograder.common.files import write_json

T = TypeVar("T")
Json = dict[str, Any]

FORMAT = 2


class DamagedRecord(UserError):
    """A record does not hold what its format requires."""


def read_record(path: Path, kind: type[T], from_format_1: Callable[[Json], Json]) -> T | None:
    """Return the record as the dataclass `kind`, or None if there is none.

    Fields that `kind` lacks are ignored. A later format is refused, since it may mean otherwise.
    """
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise UserError(
                f"{path} has format {stored['format']}, and this version of pca-course reads up "
                f"to format {FORMAT}. Upgrade pca-course."
            )
        current = from_format_1(stored) if stored["format"] == 1 else stored
        return from_json(kind, current)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise DamagedRecord(f"{path} is damaged. Restore it from your backup.") from None


def write_record(path: Path, record: Any) -> None:
    write_json(path, {"format": FORMAT} | as_json(record))


def as_json(value: Any) -> Any:
    """Return dataclasses and the like as plain lists, dictionaries, numbers and texts."""
    return _adapter(type(value)).dump_python(value, mode="json")


def from_json(kind: type[T], plain: Any) -> T:
    """Return plain values as a `kind`. Raise ValueError if they do not make one."""
    return _adapter(kind).validate_python(plain)


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
