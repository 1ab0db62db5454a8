"""The progress bar, and counts in words."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def progress(items: Iterable[T], description: str, total: int) -> Iterable[T]:
    # Most commands only count, and need not wait for these.
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(
        items, description, total, console=console, refresh_per_second=2, disable=not total
    )
