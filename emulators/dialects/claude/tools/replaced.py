"""A call's result as a PostToolUse hook replaces it. What does not have the tool's own shape is ignored."""

from emulators import jsontext
from emulators.dialects.claude import frames
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.protocols.notation import schema
from emulators.protocols.validation import mismatches

_FILE = {"filePath": str, "content": str, "numLines": float, "startLine": float, "totalLines": float}
SHAPES = {
    "Bash": schema({"stdout": str, "stderr": str, "interrupted": bool}),
    "Read": schema({"type": ("text",), "file": _FILE}),
    "Grep": schema({"filenames": [str], "numFiles": float, "content?": str}),
}
BASH_FIELDS = ("stdout", "stderr", "interrupted", "isImage", "noOutputExpected", "returnCodeInterpretation")


def apply(process: Process, call: Call, outcome: ToolOutcome, specific: Json) -> ToolOutcome:
    given = specific.get("updatedToolOutput")
    if call.name.startswith("mcp__"):
        given = specific.get("updatedMCPToolOutput") if given is None else given
        return outcome if given is None else _of_mcp(given)
    if not isinstance(given, dict) or mismatches(given, SHAPES.get(call.name, {})):
        return outcome
    if call.name == "Bash":
        text = "\n".join(filter(None, [given["stdout"].lstrip("\n").rstrip(), given["stderr"].strip()]))
        result = {key: value for key, value in given.items() if key in BASH_FIELDS}
        return outcomes.success(text or "(Bash completed with no output)", result)
    if call.name == "Read":
        lines = enumerate(given["file"]["content"].split("\n"), int(given["file"]["startLine"]))
        return outcomes.success("\n".join(f"{number}\t{line}" for number, line in lines), given)
    if call.name == "Grep" and given.get("mode") == "content":
        return outcomes.success(given.get("content") or "No matches found", given)
    process.unemulated(f"hook output hookSpecificOutput.updatedToolOutput for {call.name}", "PostToolUse")
    return outcome


def _of_mcp(given: object) -> ToolOutcome:
    result = {"content": given, "structuredContentOmitted": True}
    if isinstance(given, list):
        return outcomes.success(frames.text_of(given), result, given)
    return outcomes.success(given if isinstance(given, str) else jsontext.dumps(given), result)
