"""Checks a tool's arguments as pi does: it first converts what it can to the types that the schema asks for."""

import json
import re
from contextlib import suppress
from typing import Any

from emulators import jsontext
from emulators.dialects.pi.settings import lookup
from emulators.protocols.validation import BOUNDS, Mismatch, kind_of, mismatches
from emulators.types import Json

BOOLEANS = {"true": True, "false": False, "1": True, "0": False}


def validated(tool: str, given: Any, schema: Json) -> Any:
    """Returns the converted arguments. Raises ValueError, in pi's words, if they do not fit the schema."""
    value = _converted(given, schema)
    if found := mismatches(value, schema):
        lines = "\n".join(f"  - {_described(problem)}" for problem in found)
        received = json.dumps(given, indent=2, ensure_ascii=False)
        raise ValueError(f'Validation failed for tool "{tool}":\n{lines}\n\nReceived arguments:\n{received}')
    return value


def edit_arguments(given: Any) -> Any:
    """Returns the arguments of `edit` in their present form, from an older one or one with `edits` as text."""
    if not isinstance(given, dict):
        return given
    edits = given.get("edits")
    if isinstance(edits, str):
        with suppress(ValueError):
            edits = jsontext.loads(edits)
    if isinstance(edits, list) or _is_replacement(edits):
        given["edits"] = edits if isinstance(edits, list) else [edits]  # pi changes the model's own call too
    if not _is_replacement(given):
        return given
    rest = {key: value for key, value in given.items() if key not in ("oldText", "newText")}
    return rest | {"edits": [*lookup(given, "edits", []), {key: given[key] for key in ("oldText", "newText")}]}


def _is_replacement(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(key), str) for key in ("oldText", "newText"))


def _converted(value: Any, schema: Any) -> Any:
    wanted = lookup(schema, "type", "")
    if isinstance(value, dict) and wanted != "array":
        known, required = lookup(schema, "properties", {}), lookup(schema, "required", [])
        return {
            key: _converted(inner, known.get(key))
            for key, inner in value.items()
            if inner is not None or key in required or not mismatches(None, known.get(key, {}))
        }
    if wanted == "array":
        return [_converted(item, schema.get("items")) for item in (value if isinstance(value, list) else [value])]
    if isinstance(value, list):
        return value
    text = value if isinstance(value, str) else jsontext.dumps(value)
    if wanted in ("number", "integer") and re.fullmatch(r"-?\d{1,18}(\.\d+)?", text):
        return float(text) if "." in text and wanted == "number" else int(text.partition(".")[0])
    if wanted == "boolean":
        return BOOLEANS.get(text, value)
    return text if wanted == "string" else value


def _described(problem: Mismatch) -> str:
    path, words = list(problem.path), problem.message
    if problem.keyword in ("required", "additionalProperties"):
        path.append(problem.detail)
        words = "missing" if problem.keyword == "required" else "unknown field"
    elif problem.keyword == "type":
        words = f"expected {problem.detail}, got {'integer' if type(problem.value) is int else kind_of(problem.value)}"
    elif problem.keyword == "enum":
        words = f"expected one of {jsontext.dumps(problem.detail)}"
    elif problem.keyword in BOUNDS:
        words = f"expected {BOUNDS[problem.keyword][0]} {problem.detail}"
    return f"{'.'.join(map(str, path)) or 'root'}: {words}"
