"""Compiles a script into its plan. `python -m emulators.script.compiler PATH` prints that, or the error with status 1.

The schema is imported late, so that a script that is past a limit is refused before pydantic is loaded.
"""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from emulators import files, jsontext
from emulators.errors import LineError, ScriptError, cause
from emulators.script import readers
from emulators.script.document import Limits, from_python, plain
from emulators.script.source import read_script
from emulators.types import Json, Step

#: In `call`, this stands in the place of the file for a function that a test holds.
LIVE = "<live>"
CALL = re.compile(rf"(?P<file>.+\.py|{LIVE}):(?P<function>[\w.]+)", re.IGNORECASE)


def compile_script(path: str) -> Json:
    """The plan of the script at this path. Raises ScriptError."""
    return load(path)[1]


def load(path: str) -> tuple[Any, Json]:
    """The script as a `ScriptSection`, which has every line, and its plan."""
    try:
        content = read_script(path)
    except PermissionError as error:
        raise ScriptError(f"{path}: cannot read the script: {cause(error)}") from None
    with _errors_in(path):
        document = readers.read(content, path)
        from emulators.script import builder, schema

        script = schema.check(schema.ScriptSection, document)
        return script, builder.PlanBuilder(os.path.dirname(path)).plan(script, files.digest(content))


def compile_value(value: object, *, folder: str, origin: str) -> tuple[Json, Json]:
    """A script that is given as Python's own values: as JSON data, and its plan. Errors start with `origin`."""
    from emulators.script import builder, schema

    with _errors_in(origin):
        document = from_python(value, Limits())
        plan = builder.PlanBuilder(folder).plan(schema.check(schema.ScriptSection, document), "")
        try:
            return {key: plain(document[key]) for key in document if not schema.ScriptSection.ignores(key)}, plan
        except ValueError as error:  # `inf` passes as text, but a mapping is stored as JSON
            raise LineError(0, str(error)) from None


def compile_steps(value: Sequence[object], *, folder: str, origin: str) -> list[Step]:
    """Steps that a function gave. `{file: ...}` is found in `folder`."""
    from emulators.script import builder, schema

    with _errors_in(origin):
        entry = schema.check(schema.EntrySection, from_python({"steps": value}, Limits()))
        return builder.PlanBuilder(folder).steps(entry.steps)


@contextmanager
def _errors_in(path: str) -> Iterator[None]:
    try:
        yield
    except LineError as error:
        raise ScriptError(f"{path}:{error.line}: {error}" if error.line else f"{path}: {error}") from None


if __name__ == "__main__":
    try:
        files.write_all(1, jsontext.line(compile_script(sys.argv[1])))
    except ScriptError as error:
        sys.exit(str(error))
