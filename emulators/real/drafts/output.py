"""Writes a draft as YAML for a person to read. The libraries' emitters are slow, or escape readable text."""

import os
import re
from pathlib import Path
from typing import Any

from emulators import files, jsontext
from emulators.errors import EmulatorError, cause
from emulators.types import Json

HEADER = "# A draft: read it before you use it. A call with an `output` is not run.\n"
#: A mapping of up to this many characters goes on one line.
ONE_LINE = 90
#: What YAML can hold only as an escape.
UNSAFE = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
#: Text that needs no quotes, if it is printable: no YAML reader takes it for a number, a keyword or structure.
PLAIN = re.compile(
    r"(?!(?i:true|false|null|yes|no|on|off|y|n)\Z)(?:[^\W\d_]|/|\d+ (?=[a-z]))(?:[^:#]++|:(?=\S))*+(?<! )"
)


def check_free(path: Path, force: bool) -> None:
    """Raises if the draft could not be written, so that no run is recorded in vain."""
    if path.suffix.lower() in (".json", ".toml"):
        raise EmulatorError(f"{path}: a draft is YAML, so its name should end in .yaml")
    if path.is_dir():
        raise EmulatorError(f"{path} is a folder")
    if os.path.lexists(path) and not force:
        raise EmulatorError(f"{path} exists; --force replaces it")
    if not os.access(path.parent, os.W_OK):
        raise EmulatorError(f"{path}: the folder is missing or cannot be written")


def dumps(script: Json) -> str:
    return HEADER + _block(script, "", may_flow=False).lstrip() + "\n"


def save(script: Json, path: Path) -> None:
    try:
        files.replace(path, dumps(script).encode(), 0o666)
    except OSError as error:
        raise EmulatorError(f"{path}: cannot write the draft: {cause(error)}") from None


def _block(value: Any, margin: str, may_flow: bool) -> str:
    """What follows a key's colon or an item's dash. Entries and steps never flow, so that each starts a line."""
    if isinstance(value, str) and "\n" in value:
        body = value.removesuffix("\n")
        if body == body.strip() != "" and not UNSAFE.search(body):
            lines = "\n".join(margin + line if line else "" for line in body.split("\n"))
            return f" |{'-' if body == value else ''}\n{lines}"
    if not value or not isinstance(value, dict | list):
        return f" {_inline(value)}"
    if may_flow and len(text := jsontext.dumps(value)) <= ONE_LINE and "\\n" not in text and '"steps"' not in text:
        return f" {_inline(value)}"
    if isinstance(value, list):
        return "".join(f"\n{margin}- {_block(item, margin + '  ', may_flow).lstrip()}" for item in value)
    return "".join(
        f"\n{margin}{_inline(key)}:{_block(inner, margin + '  ', key not in ('turns', 'steps', 'parallel'))}"
        for key, inner in value.items()
    )


def _inline(value: Any, in_brackets: bool = False) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_inline(key, True)}: {_inline(inner, True)}' for key, inner in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(_inline(item, True) for item in value)}]"
    plain = isinstance(value, str) and value.isprintable() and PLAIN.fullmatch(value)
    if plain and not (in_brackets and re.search(r"[][{},:?]", value)):
        return str(value)
    return UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", jsontext.dumps(value))
