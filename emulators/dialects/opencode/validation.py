"""Checks settings, tool input and request bodies, and words a validation error as opencode does."""

from emulators import jsontext
from emulators.hints import Any, Json
from emulators.protocols.notation import schema
from emulators.protocols.validation import Mismatch, mismatches


class SchemaError(Exception):
    def __init__(self, problem: str, path: tuple[str | int, ...]) -> None:
        place = "".join(f"[{jsontext.dumps(key)}]" for key in path)
        super().__init__(f"{problem}\n  at {place}" if path else problem)
        self.problem = problem
        self.path = path


def check(value: Any, notation: Any, absent: str = "undefined") -> None:
    """Raises `SchemaError` for the first error in the order of the schema's keys.

    With `absent="null"`, as for a request's body, an optional key that is null is removed from the value.
    """
    root: Any = schema(notation)
    errors = []
    for mismatch in mismatches(value, root):
        path = (*mismatch.path, mismatch.detail) if mismatch.keyword == "required" else mismatch.path
        holder, inner, rules, order, optional = None, value, root, [], False
        for key in path:
            rules = rules["variants"][inner["type"]] if "variants" in rules else rules
            known = rules.get("properties", {})
            order.append(key if isinstance(key, int) else [*known, key].index(key))
            optional = key in known and key not in rules["required"]
            rules = known[key] if key in known else rules.get("items", rules.get("additionalProperties"))
            holder, inner = inner, inner[key] if isinstance(key, int) else inner.get(key)
        if holder and optional and inner is None and absent == "null":
            del holder[path[-1]]
        else:
            errors.append((order, SchemaError(_problem(mismatch, f" | {absent}" if optional else ""), path)))
    if errors:
        raise min(errors, key=lambda error: error[0])[1]


def type_name(rules: Json) -> str:
    if "variants" in rules:
        return " | ".join(f'{{ readonly "type": "{tag}", ... }}' for tag in rules["variants"])
    if "enum" in rules:
        return " | ".join(map(jsontext.dumps, rules["enum"]))
    return str(rules.get("type", "a value")).replace("integer", "number")


def _problem(mismatch: Mismatch, alternative: str) -> str:
    if mismatch.keyword == "required":
        return "Missing key"
    if mismatch.keyword == "pattern":  # only ids have one, for their prefix
        return f'Expected a string starting with "{mismatch.detail[1:]}", got {jsontext.dumps(mismatch.value)}'
    return f"Expected {type_name(mismatch.schema)}{alternative}, got {jsontext.dumps(mismatch.value)}"
