"""A short notation for the JSON Schemas that dialects check requests, settings and tool input against.

str, int, float, bool, dict, list   a value of that type; `float` is any number, and `object` is anything
("a", "b")                          one of these values
[ITEM]                              a list of those
{"key": A, "other?": B, "*": C}     an object with a required key and an optional one; C is for all other keys
Schema                              itself
"""

from emulators.hints import Any

TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object", list: "array"}


class Schema(dict[str, "Any"]):
    """A JSON Schema, as opposed to the notation for an object."""


def schema(notation: Any, /, *, null_optionals: bool = False, **keywords: object) -> Schema:
    """Adds `keywords` at the top. With `null_optionals`, an optional key may also be null, at any depth."""
    found = Schema()
    if isinstance(notation, Schema):
        found.update(notation)
    elif isinstance(notation, tuple):
        found["enum"] = list(notation)
    elif isinstance(notation, list):
        found.update(type="array", items=schema(notation[0], null_optionals=null_optionals))
    elif isinstance(notation, dict):
        found.update(type="object", properties={}, required=[])
        for key, inner in notation.items():
            member = schema(inner, null_optionals=null_optionals)
            if key == "*":
                found["additionalProperties"] = member
                continue
            found["properties"][key.removesuffix("?")] = member
            if not key.endswith("?"):
                found["required"].append(key)
            elif null_optionals:
                member["nullable"] = True
    elif notation is not object:
        found["type"] = TYPES[notation]
    found.update(keywords)
    return found


def tagged(*, null_optionals: bool = False, **variants: Any) -> Schema:
    """An object whose `type` names the variant that it has to fit. `variants` is our own keyword."""
    return Schema(
        type="object", variants={tag: schema(one, null_optionals=null_optionals) for tag, one in variants.items()}
    )
