"""`python -m website`: build the site."""

import argparse
import shutil
import sys
from pathlib import Path

from autograder.common.errors import UserError
from website.building import ROOT, build_site

_DEFAULT_FOLDER = ROOT / "_site"


def main() -> None:
    parser = argparse.ArgumentParser("python -m website", description="Build the course's site.")
    parser.add_argument(
        "folder", nargs="?", type=Path, help="a new folder; by default, _site/ is replaced"
    )
    folder = parser.parse_args().folder
    if folder is None:
        folder = _DEFAULT_FOLDER
        shutil.rmtree(folder, ignore_errors=True)
    elif folder.exists():
        parser.error(f"{folder} exists. Name a new folder, or none.")
    try:
        build_site(folder.resolve())
    except UserError as error:
        sys.exit(str(error))
    print(f"Built the site. To read it, run: python -m http.server -b 127.0.0.1 -d {folder}")


if __name__ == "__main__":
    main()
