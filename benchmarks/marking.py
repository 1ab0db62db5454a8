"""The marking page in Chromium, for a small simulated class and a large one.

Every written answer is made distinct, so that none are marked as one. An answer's time runs from
its first keystroke to the frame after the one that shows the next answer.
"""

import json
import random
import shutil
import signal
import statistics
import tempfile
import time
from pathlib import Path

import typer
from grading import address_of, make_class, ours, start
from playwright.sync_api import Page, expect, sync_playwright

_MARK_ONE = """async () => {
  const started = performance.now();
  for (const key of ["1", "Enter"])
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  await new Promise((shown) => requestAnimationFrame(() => setTimeout(shown)));
  return performance.now() - started;
}"""


def graded_class(folder: Path, lesson: str, size: int) -> Path:
    root = make_class(folder, lesson, range(size))
    for seed, path in enumerate(sorted(root.glob("submitted/*/*/*.ipynb"))):
        notebook = json.loads(path.read_bytes())
        chance = random.Random(seed)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "markdown" and cell["metadata"].get("nbgrader", {}).get(
                "grade"
            ):
                words = [word for word in cell["source"].split() if chance.random() < 0.9]
                cell["source"] = f"{' '.join(words)} (Simulated answer {seed}.)"
        path.write_text(json.dumps(notebook), encoding="utf-8")
    ours(root, lesson)
    return root


def measure(page: Page, root: Path, lesson: str, answers: int) -> list[float]:
    """Return the seconds to start and to open, and the median and worst milliseconds to move on."""
    started = time.perf_counter()
    server = start(root, "autograder", "mark", lesson, "--no-browser", "--port=0")
    try:
        address = address_of(server, root)
        serving = time.perf_counter()
        page.goto(address)
        page.locator("#answer .answer").wait_for()
        opened = time.perf_counter()
        times = []
        for _ in range(answers):
            times.append(page.evaluate(_MARK_ONE))
            page.wait_for_timeout(100)
        expect(page.locator("#status")).to_have_text("Saved", timeout=60_000)
        expect(page.locator("#count")).to_contain_text(f"{answers} / ")
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()
    return [serving - started, opened - serving, statistics.median(times), max(times)]


def main(lesson: str = "02-scor", small: int = 60, large: int = 600, answers: int = 50) -> None:
    print("| Students | Command to address (s) | Page open (s) | Next, median (ms) | Worst (ms) |")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rows = []
        for size in (small, large):
            root = graded_class(Path(folder), lesson, size)
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            rows.append(measure(page, root, lesson, answers))
            print(f"| {size} | {' | '.join(f'{value:.2f}' for value in rows[-1])} |", flush=True)
        print(f"| Ratio | {' | '.join(f'{b / a:.1f}' for a, b in zip(*rows, strict=True))} |")


if __name__ == "__main__":
    typer.run(main)
