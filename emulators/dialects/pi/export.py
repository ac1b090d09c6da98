"""A session as a page. It is a plain one of our own, where pi's is an application."""

from __future__ import annotations

import html
import os

from emulators import jsontext
from emulators.dialects.pi import frames
from emulators.errors import Refusal
from emulators.state import secrets
from emulators.toolkit.edits import node_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.pi.store import Store


def export(store: Store, path: str) -> str:
    """Returns the page's path."""
    if store.path is None:
        raise Refusal("Cannot export in-memory session to HTML")
    if not store.written:
        raise Refusal("Nothing to export yet - start a conversation first")
    path = path or f"pi-session-{os.path.basename(store.path).removesuffix('.jsonl')}.html"
    page = ['<!DOCTYPE html>\n<meta charset="utf-8">', f"<title>{html.escape(store.header['id'])}</title>"]
    for message in secrets.hidden(store.messages()):
        content = message.get("content")
        calls = (
            f"{call.get('name')} {jsontext.dumps(call.get('arguments'))}"
            for call in frames.blocks_of(content, "toolCall")
        )
        if text := "\n".join(filter(None, (frames.text_of(content, "\n"), *calls))):
            page.append(f"<h2>{html.escape(str(message.get('role')))}</h2>\n<pre>{html.escape(text)}</pre>")
    try:
        with open(path, "wb") as file:
            file.write(jsontext.encode("\n".join(page) + "\n"))
    except OSError as error:
        raise Refusal(node_error(error, f"open '{path}'")) from None
    except ValueError as error:
        raise Refusal(str(error)) from None
    return path
