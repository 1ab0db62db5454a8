"""Puts the pictures that some Markdown links to into the text itself."""

import base64
import mimetypes
import re
from pathlib import Path
from urllib.parse import unquote

_KINDS = {"image/png", "image/jpeg", "image/gif"}
_IN_MARKDOWN = re.compile(r"(?P<start>!\[[^]]*\]\(\s*)(?P<link>(?!data:)(?:<[^>]+>|[^\s)]+))")
_IN_HTML = re.compile(r"""(?P<start><img\b[^>]*?\bsrc=["'])(?P<link>(?!data:)[^"']+)""")


def embed_pictures(text: str, folder: Path) -> tuple[str, list[str]]:
    """Return the text with data addresses, and the links that are to no picture in `folder`."""
    missing = []

    def embedded(found: re.Match[str]) -> str:
        link = unquote(found["link"].strip("<>"))
        kind = mimetypes.guess_type(link)[0]
        if kind not in _KINDS or not (folder / link).is_file():
            missing.append(link)
            return found[0]
        content = base64.b64encode((folder / link).read_bytes()).decode()
        return f"{found['start']}data:{kind};base64,{content}"

    return _IN_HTML.sub(embedded, _IN_MARKDOWN.sub(embedded, text)), missing
