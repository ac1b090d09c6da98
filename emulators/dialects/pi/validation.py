"""Checks a tool's arguments as pi does: it first converts what it can to the types that the schema asks for."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from emulators import jsontext
from emulators.dialects.pi.settings import lookup
from emulators.engine.process import Process
from emulators.protocols.validation import BOUNDS, Mismatch, Path, Seen, Validator, kind_of
from emulators.types import Json

BOOLEANS = {"true": True, "false": False, "1": True, "0": False}
WORDS = {
    "required": "missing",
    "additionalProperties": "unknown field",
    "unevaluatedProperties": "unknown field",
    "unevaluatedItems": "unexpected item",
    "propertyNames": "invalid property name",
    "false schema": "no value is allowed here",
    "pattern": "expected to match {}",
    "format": "expected format {}",
    "multipleOf": "expected a multiple of {}",
    "uniqueItems": "expected unique items",
    "not": "must not match the schema in not",
    "oneOf": "matches more than one alternative",
}


def validated(tool: str, given: Any, schema: Json, process: Process) -> Any:
    """Returns the converted arguments. Raises ValueError, in pi's words, if they do not fit the schema."""
    validator = PiValidator(schema)
    value = validator.converted(given)
    found = validator.mismatches(value)
    for what in sorted(validator.unchecked):
        process.unemulated(f"check of the {what}", f"the tool {tool}")
    if found:
        lines = "\n".join(f"  - {_described(problem)}" for problem in found if problem.keyword not in ("if", "name"))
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


class PiValidator(Validator):
    """Reads every schema as draft 2020-12, and checks formats."""

    def __init__(self, root: Json) -> None:
        super().__init__(root)
        #: The formats and patterns that were met and could not be checked.
        self.unchecked: set[str] = set()

    def accepts_null(self, schema: Json) -> bool:
        return False

    def is_multiple(self, value: float, step: float) -> bool:
        from fractions import Fraction

        return super().is_multiple(value, step) or Fraction(repr(value)) % Fraction(repr(step)) == 0

    def limits(self, value: Any, schema: Json) -> Iterator[tuple[str, str]]:
        yield from super().limits(value, schema)
        if isinstance(value, str) and schema.keys() & {"format", "pattern"}:
            from emulators.protocols import schema_formats
            from emulators.toolkit import js_regex

            if not js_regex.is_supported(schema.get("pattern", "")):
                self.unchecked.add(f"pattern {schema['pattern']}")
            if (name := schema.get("format", "")) in schema_formats.UNCHECKED:
                self.unchecked.add(f"format {name}")
            elif not schema_formats.fits(value, name):
                yield "format", f"must match format {name}"

    def check(self, value: Any, schema: Any, path: Path, outer: Seen | None = None) -> list[Mismatch]:
        found = super().check(value, schema, path, outer)
        return found[:1] if found and found[0].keyword == "type" and found[0].schema is schema else found

    def union_errors(self, summary: Mismatch, results: list[list[Mismatch]]) -> list[Mismatch]:
        """Those of the option that names most of the value's keys, and then of the one that fails deepest."""
        keys = summary.value.keys() if isinstance(summary.value, dict) else set()
        named = [len(keys & lookup(option, "properties", {}).keys()) for option in summary.detail]
        best = max(range(len(results)), key=lambda at: (named[at], len(results[at][0].path)), default=None)
        return [summary] if best is None else results[best]

    def converted(self, value: Any) -> Any:
        try:
            return self._converted(value, self.root)
        except (RecursionError, TypeError, ValueError):  # a broken schema
            return value

    def _converted(self, value: Any, schema: Any) -> Any:
        if not isinstance(schema, dict):
            return value
        if "$ref" in schema:
            return self._converted(value, self.refs.target(schema))
        literals = [schema["const"]] if "const" in schema else lookup(schema, "enum", [])
        options = lookup(schema, "anyOf", []) or lookup(schema, "oneOf", [])
        kinds = (*map(kind_of, literals), *lookup(schema, "type", []))
        options = options or [{"type": kind} for kind in kinds if kind != "array"]
        if options and self.mismatches(value, schema):
            candidates = (self._converted(value, option) for option in options)
            value = next((one for one in candidates if not self.mismatches(one, schema)), value)
        for part in lookup(schema, "allOf", []):
            value = self._converted(value, part)
        wanted = "" if literals else lookup(schema, "type", "")
        if wanted == "array":
            leading, items = lookup(schema, "prefixItems", []), value if isinstance(value, list) else [value]
            rest = [schema.get("items")] * len(items)
            return [self._converted(item, part) for item, part in zip(items, leading + rest, strict=False)]
        if isinstance(value, dict):
            known, required = lookup(schema, "properties", {}), lookup(schema, "required", [])
            return {
                key: self._converted(inner, known.get(key, schema.get("additionalProperties")))
                for key, inner in value.items()
                if inner is not None or key in required or not self.mismatches(None, known.get(key, {}))
            }
        return value if isinstance(value, list) else _scalar(value, wanted)


def _scalar(value: Any, wanted: str) -> Any:
    text = value if isinstance(value, str) else jsontext.dumps(value)
    truth = False if value is None else BOOLEANS.get(text.lower())
    if wanted in ("number", "integer"):
        if re.fullmatch(r"\s*[-+]?(\d{1,18}\.?\d*|\.\d+)([eE][-+]?\d\d?)?\s*", text):
            number = value if kind_of(value) == "number" else int(text) if text.lstrip("-").isdecimal() else float(text)
            return int(number) if wanted == "integer" or number % 1 == 0 else number
        return 0 if text == "" else value if truth is None else int(truth)
    if wanted == "boolean":
        return value if truth is None else truth
    if wanted == "null":
        return None if value is False or text.lower() in ("", "0", "null", "undefined") else value
    return text if wanted == "string" else value


def _described(problem: Mismatch) -> str:
    path, keyword, detail = list(problem.path), problem.keyword, problem.detail
    words = WORDS.get(keyword, problem.message).replace("{}", str(detail))
    if keyword in ("required", "additionalProperties", "unevaluatedProperties", "unevaluatedItems", "propertyNames"):
        path.append(detail)
    elif keyword == "dependencies":
        path.append(detail[1])
        words = f"required when {detail[0]} is present"
    elif keyword == "type":
        wanted = " or ".join(detail) if isinstance(detail, list) else detail
        words = f"expected {wanted}, got {'integer' if type(problem.value) is int else kind_of(problem.value)}"
    elif keyword in ("enum", "const"):
        words = f"expected {'one of ' if keyword == 'enum' else ''}{jsontext.dumps(detail)}"
    elif keyword in BOUNDS:
        words = f"expected {BOUNDS[keyword][0]} {detail}"
    elif keyword.startswith(("min", "max")):
        words = f"expected at {'least' if keyword[:3] == 'min' else 'most'} {detail} {words.split()[-1]}"
    return f"{'.'.join(map(str, path)) or 'root'}: {words}"
