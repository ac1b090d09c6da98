"""The calls that a rollout has as the model made them, as steps. Those of the newer models are inside programs."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any

from emulators.real.apis.responses import text_of
from emulators.real.drafts import changes, recorded
from emulators.real.drafts.recorded import RecordedStep, Tools, steps_of
from emulators.toolkit.config import json_object
from emulators.types import Json

STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\$]|\\.|\$(?!\{))*+`"""
#: A call of a tool in JavaScript. A string is matched too, so that no call is found inside one.
CALL = re.compile(rf"""{STRING}|\btools(?:\.(\w+)|\[["']([^"']+)["']\])\(\s*""", re.S)
TOKEN = re.compile(rf"\s*(?:({STRING})|(\w+)(?=\s*:)|,(?=\s*[]}}])|([][{{}}:,]|[\w.+-]+))", re.S)
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
READS_SKILL = re.compile(rf"(?:cat|sed -n \S+)(?: --)? ['\"]?{recorded.SKILL_FILE}['\"]?")
STATUS = re.compile(r"(?m)^(?:(?:Process exited with code|Exit code:) (-?\d+)|Process running with session ID (\d+))")
FAILED = re.compile(
    r"(patch |user )?(rejected|cancelled)|\w+( verification| request)? failed|failed (to|in)|execution error|"
    r"unsupported call|(command )?aborted|approval policy is|.*blocked by",
    re.I,
)


def command(given: str | list[str], quoted: bool = False) -> list[RecordedStep]:
    """A command, without the shell that codex wraps it in. `quoted` says that a text is such a wrapped one."""
    words = shlex.split(given) if quoted and isinstance(given, str) else given
    if isinstance(words, list):
        words = words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else shlex.join(words)
    if given[:1] == ["apply_patch"]:
        return changes.of_patch(given[1])
    if re.match(r"apply_patch <<.*\n\*\*\* Begin Patch", words):
        return changes.of_patch(words)
    skill = READS_SKILL.fullmatch(words)
    return [RecordedStep("skill", skill[1]) if skill else RecordedStep("shell", words)]


def file_change(change: Json) -> list[RecordedStep]:
    """One file's change, as an item or an event has it."""
    kind = change.get("kind") or change
    kind = kind if isinstance(kind, dict) else {"type": kind}
    path = change["path"]
    diff = next((change[key] for key in ("content", "unified_diff", "diff") if key in change), None)
    if diff is None or kind["type"] == "delete" or kind.get("move_path"):
        why = "whose content is not in the record" if diff is None else "that delete or move a file"
        return [changes.not_replayed(path, kind["type"], why)]
    return [recorded.write(path, diff)] if kind["type"] == "add" else changes.of_diff(path, diff)


def spawn(given: Json) -> RecordedStep:
    name = given.get("task_name") or "general"
    task = given.get("message") or text_of(given.get("items")) or name
    step = recorded.subagent(name, task, given.get("agent_type"), usual="default")
    step.background = True  # unless the agent waits for it next
    return step


TOOLS: Tools = {
    **dict.fromkeys(("shell", "shell_command", "local_shell"), lambda given: command(given["command"])),
    "exec_command": lambda given: command(given["cmd"]),
    "apply_patch": lambda given: changes.of_patch(given.get("input") or given["patch"]),
    "read_file": lambda given: [RecordedStep("read", recorded.text(given["file_path"]))],
    "update_plan": lambda given: [recorded.plan((one["step"], one["status"]) for one in given["plan"])],
    "request_user_input": lambda given: list(map(recorded.question, given["questions"])),
    "spawn_agent": lambda given: [spawn(given)],
}


def arguments(given: Any) -> Json:
    """A call's arguments, which may be a mapping, one as JSON, or free text."""
    return given if isinstance(given, dict) else json_object(given or "") or ({"input": given} if given else {})


def steps(name: str, given: Json) -> list[RecordedStep]:
    return steps_of(TOOLS, name, given, r"mcp__(.+?)__(.+)")


def in_program(program: str) -> Iterator[tuple[str, Json | None]]:
    """Each tool that a program calls, with its arguments if they are written out."""
    for found in CALL.finditer(program):
        if name := found[1] or found[2]:
            value = _literal(program, found.end())
            yield name, arguments(value) if isinstance(value, str | dict) else None


def outcome(output: Any) -> tuple[str, bool, str | None]:
    """A call's output without codex's heading, whether it failed, and the id of a process that still runs."""
    text = json.dumps(output) if isinstance(output, dict) else text_of(output, "")
    head, found, rest = text.partition("\nOutput:\n")
    if found and (status := STATUS.search(head)):
        return rest, status[1] not in ("0", None), status[2]
    value = json_object(text := rest if found and head.startswith(("Script", "Wall time")) else text)
    if isinstance(value.get("output"), str):
        running = value.get("session_id") if "exit_code" not in value else None
        return value["output"], bool(value.get("metadata", value).get("exit_code")), running and str(running)
    return text.removeprefix("Script error:\n"), head.startswith("Script failed") or bool(FAILED.match(text)), None


def _literal(program: str, at: int) -> object:
    """The JavaScript literal that starts there, or None."""
    pieces, depth = [], 0
    while token := TOKEN.match(program, at):
        at, (string, key, other) = token.end(), token.groups()
        pieces.append(json.dumps(_unquoted(string) if string else key) if string or key else other or "")
        depth += (other in ("{", "[")) - (other in ("}", "]"))
        if depth <= 0:
            break
    try:
        return json.loads("".join(pieces)) if program[at : at + 80].lstrip()[:1] in (")", ",") else None
    except (ValueError, RecursionError):
        return None


def _unquoted(string: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else ESCAPES.get(escape[2], escape[2])

    text = re.sub(r"(?s)\\(?:u([\da-fA-F]{4})|(.))", plain, string[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
