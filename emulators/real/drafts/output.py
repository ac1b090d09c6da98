"""Writes a draft as YAML for a person to read."""

from __future__ import annotations

import io
import os
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from emulators import jsontext
from emulators.errors import EmulatorError, cause
from emulators.types import Json

HEADER = "# A draft: read it before you use it. A call with an `output` is not run.\n"
#: A mapping of up to this many characters goes on one line.
ONE_LINE = 90
#: What a block of lines cannot hold as it is.
UNSAFE = re.compile(r"\A\s|[^\n\t -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\U00010000-\U0010ffff]|\n\s+\Z")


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
    yaml = YAML()
    yaml.width = 1 << 30
    yaml.indent(mapping=2, sequence=4, offset=2)
    text = io.StringIO()
    yaml.dump(_styled(script, may_flow=False), text)
    return HEADER + text.getvalue()


def save(script: Json, path: Path) -> None:
    try:
        path.write_text(dumps(script), encoding="utf-8")
    except OSError as error:
        raise EmulatorError(f"{path}: cannot write the draft: {cause(error)}") from None


def _styled(value: Any, may_flow: bool) -> Any:
    """Entries and steps are always blocks, so that each starts a line."""
    if isinstance(value, str):
        if UNSAFE.search(value) or value.startswith((":", "?")):  # the library would leave these two bare
            return DoubleQuotedScalarString(value)
        return LiteralScalarString(value) if "\n" in value else value
    if isinstance(value, list):
        styled: Any = CommentedSeq(_styled(inner, may_flow) for inner in value)
    elif isinstance(value, dict):
        styled = CommentedMap(
            {_key(key): _styled(inner, key not in ("turns", "steps")) for key, inner in value.items()}
        )
    else:
        return value
    text = jsontext.dumps(value)
    if may_flow and len(text) <= ONE_LINE and "\\n" not in text and '"steps"' not in text:
        styled.fa.set_flow_style()
    return styled


def _key(key: str) -> str:
    return key if re.fullmatch(r"\w[\w -]*", key) else DoubleQuotedScalarString(key)
