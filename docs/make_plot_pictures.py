"""Redraws the pictures in images/plots from the samples in helpers.md that they illustrate."""

import re
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from PIL import Image

DOCS = Path(__file__).parent


def main() -> None:
    page = (DOCS / "helpers.md").read_text("utf-8")
    plots = page[page.index("## Plots") : page.index("## Pictures to play with")]
    names: dict[str, Any] = {}
    exec("from pca_helpers import *", names)
    for sample, picture in re.findall(r"```python\n(.*?)```\s*(?:!\[.*?\]\((.*?)\))?", plots, re.S):
        exec(sample, names)
        if picture:
            plt.savefig(DOCS / picture, dpi=80, bbox_inches="tight")
            Image.open(DOCS / picture).convert("RGB").quantize().save(DOCS / picture, optimize=True)
        plt.close("all")


if __name__ == "__main__":
    main()
