"""Exports a session as a plain HTML page. The real pi's page is an application."""

import html
import os

from emulators import files, jsontext
from emulators.dialects.pi import frames
from emulators.dialects.pi.compaction import call_texts
from emulators.dialects.pi.store import PiStore
from emulators.errors import Refusal
from emulators.state import secrets
from emulators.toolkit.edits import node_error


def export(store: PiStore, path: str) -> str:
    """Returns the page's path."""
    if store.path is None:
        raise Refusal("Cannot export in-memory session to HTML")
    if not store.written:
        raise Refusal("Nothing to export yet - start a conversation first")
    path = path or f"pi-session-{os.path.basename(store.path).removesuffix('.jsonl')}.html"
    page = ['<!DOCTYPE html>\n<meta charset="utf-8">', f"<title>{html.escape(store.header['id'])}</title>"]
    for message in secrets.hidden(store.messages()):
        if text := "\n".join(filter(None, (frames.text_of(message.get("content"), "\n"), *call_texts(message, " ")))):
            page.append(f"<h2>{html.escape(str(message.get('role')))}</h2>\n<pre>{html.escape(text)}</pre>")
    try:
        files.replace(path, jsontext.encode("\n".join(page) + "\n"), 0o666)
    except OSError as error:
        raise Refusal(node_error(error, f"open '{path}'")) from None
    except ValueError as error:
        raise Refusal(str(error)) from None
    return path
