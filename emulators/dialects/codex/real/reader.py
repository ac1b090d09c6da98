"""codex's rollouts, and the output of `exec --json` and `app-server`.

The three have the same items under different spellings, so names are compared without case or underscores.
"""

import re
import shlex
from pathlib import Path
from typing import Any

from emulators import jsontext
from emulators.real.apis.responses import text_of
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep, TranscriptReader
from emulators.types import Json

#: Records that tell nothing new of what the agent was asked or did.
IGNORED = {"response_item", "world_state", "token_usage_record", "compacted", "item.started", "item.updated", "error"}
IGNORED_EVENTS = {"thread_settings_applied", "thread_goal_updated", "turn_aborted", "item_started", "error", "warning"}
IGNORED_ITEMS = {"contextcompaction", "error"}
TOKENS = ("inputtokens", "outputtokens", "cachedinputtokens", "cachewriteinputtokens")


def _normalized(name: str) -> str:
    return name.replace("_", "").lower()


def _keys(mapping: Json) -> Json:
    return {_normalized(key): value for key, value in mapping.items()}


class CodexReader(TranscriptReader):
    def __init__(self) -> None:
        super().__init__()
        self._current = ""
        self._task: str | None = None
        self._totals: dict[str, list[int]] = {}

    def read(self, record: Json) -> bool:
        if "method" in record or ("id" in record and record.keys() & {"result", "error"} and "type" not in record):
            return "jsonrpc" not in record and self._message(record)
        match record:
            case {"type": "session_meta", "payload": {"id": str(id)} as about}:
                self._current = self._current or id
                self.session(self._current).child = bool(about.get("parent_thread_id"))
                self.session(self._current).cwd = recorded.text(about.get("cwd", ""))
            case {"type": "turn_context", "payload": {"cwd": str(cwd)}}:
                self.session(self._current).cwd = cwd
            case {"type": "response_item", "payload": {"name": "spawn_agent", "arguments": str(given)}}:
                self._task = jsontext.loads(given).get("message")  # the newer models' item lacks it
            case {"type": "thread.started", "thread_id": str(id)}:
                self._current = id
            case {"type": "turn.started"} | {"type": "event_msg", "payload": {"type": "task_started"}}:
                self.session(self._current).end()
            case {"type": "item.completed", "item": item} | {"payload": {"type": "item_completed", "item": item}}:
                return self._item(self.session(self._current), _keys(item), record.get("timestamp"))
            case {"type": "turn.completed", "usage": total}:
                self._add_usage(self.session(self._current), total, total)
            case {"type": "event_msg", "payload": {"type": "token_count", "info": info}}:
                if info:
                    self._add_usage(self.session(self._current), info["total_token_usage"], info["last_token_usage"])
            case {"type": "turn.failed"} | {"type": "event_msg", "payload": {"type": "task_complete"}}:
                if error := record.get("payload", record).get("error"):
                    self.session(self._current).fail(jsontext.dumps(error))
            case {"type": "event_msg", "payload": {"type": kind}}:
                return kind in IGNORED_EVENTS
            case _:
                return record["type"] in IGNORED and "sessionID" not in record
        return True

    def subagent_files(self, path: Path) -> list[Path]:
        children = [step.child for session in self.run.sessions for turn in session.turns for step in turn.steps]
        folders = {path.parent, *path.parent.parent.glob("[0-9][0-9]")}  # a turn may pass midnight
        wanted = tuple(f"{child}.jsonl" for child in children if child)
        return [one for folder in folders if wanted for one in folder.glob("rollout-*") if one.name.endswith(wanted)]

    def _message(self, record: Json) -> bool:
        """A line of `app-server`, in either direction."""
        params = record.get("params") or {}
        match record:
            case {"result": {"thread": {"id": str(id)}, "cwd": str(cwd)}}:
                self.session(id).cwd = cwd
            case {"method": "turn/started"}:
                self.session(params["threadId"]).end()
            case {"method": "item/completed"}:
                return self._item(self.session(params["threadId"]), _keys(params["item"]), record.get("emittedAtMs"))
            case {"method": "item/tool/requestUserInput"}:
                self.session(params["threadId"]).call(params["itemId"], *map(recorded.question, params["questions"]))
            case {"method": "thread/tokenUsage/updated"}:
                usage = params["tokenUsage"]
                self._add_usage(self.session(params["threadId"]), usage["total"], usage["last"])
            case {"method": "turn/completed", "params": {"turn": {"error": dict(error)}}}:
                self.session(params["threadId"]).fail(jsontext.dumps(error))
        return True

    def _add_usage(self, session: RecordedSession, total: Json, last: Json) -> None:
        """Counts the rise in the thread's total. A first report may include earlier runs, or be their replay."""
        now, own = ([int(_keys(counts).get(name) or 0) for name in TOKENS] for counts in (total, last))
        before, self._totals[session.id] = self._totals.get(session.id), now
        given, output, read, written = own if before is None else (a - b for a, b in zip(now, before, strict=True))
        if session.turns:
            session.add_usage(object(), given - read - written, output, read, written)

    def _item(self, session: RecordedSession, item: Json, time: Any) -> bool:
        failed = _normalized(item.get("status") or "completed") != "completed"
        match _normalized(item["type"]):
            case "usermessage":
                session.prompt(text_of(item["content"]), time)
            case "hookprompt":
                session.prompt(text_of(item["fragments"]), time)
            case "agentmessage":
                session.add_text("say", item["text"] if "text" in item else text_of(item["content"]))
            case "reasoning":
                summary = item.get("summary") or item.get("summarytext", [])
                session.add_text("think", item.get("text") or "\n\n".join(summary))
            case "commandexecution":
                session.call(item["id"], RecordedStep("shell", recorded.text(_command(item["command"]))))
                session.result(item["id"], item.get("aggregatedoutput") or "", failed)
            case "filechange":
                changes = item["changes"]
                listed = changes if isinstance(changes, list) else [{"path": path, **changes[path]} for path in changes]
                session.call(item["id"], *(step for change in listed for step in self._change(change)))
                session.result(item["id"], "", failed)
            case "mcptoolcall":
                session.call(item["id"], recorded.tool(f"mcp__{item['server']}__{item['tool']}", item.get("arguments")))
                error = (item.get("error") or {}).get("message", "")
                session.result(item["id"], text_of((item.get("result") or {}).get("content")) or error, failed)
            case "collabagenttoolcall" | "collabtoolcall":
                self._collaboration(session, item)
            case "subagentactivity":
                if item["kind"] == "started":
                    self._delegate(session, item["agentthreadid"], item["agentpath"].rpartition("/")[2], self._task)
            case kind:
                return kind in IGNORED_ITEMS
        return True

    def _collaboration(self, session: RecordedSession, item: Json) -> None:
        for child in item["receiverthreadids"] if _normalized(item["tool"]) == "spawnagent" else ():
            self._delegate(session, child, "general", item["prompt"])
        for child, state in item.get("agentsstates", {}).items():
            report = isinstance(state, dict) and (state.get("message") or state.get("completed"))
            if report and session.steps_of_call(child):
                session.result(child, report, False)

    def _delegate(self, session: RecordedSession, child: str, name: str, task: str | None) -> None:
        step = recorded.subagent(name, task or name)
        step.child = child
        session.call(child, step)
        self.session(child).child = True

    def _change(self, change: Json) -> list[RecordedStep]:
        kind = change.get("kind") or change
        kind = kind if isinstance(kind, dict) else {"type": kind}
        path = change["path"]
        diff = next((change[key] for key in ("content", "unified_diff", "diff") if key in change), None)
        if diff is None or kind["type"] == "delete" or kind.get("move_path"):
            why = "whose content is not in the record" if diff is None else "that delete or move a file"
            self.run.notes[f"file changes {why}, which are not replayed"] += 1
            return [recorded.tool("apply_patch", {"path": path, "kind": kind["type"]})]
        if kind["type"] == "add":
            return [recorded.write(path, diff)]
        hunks = [hunk.splitlines(keepends=True) for hunk in re.split(r"(?m)^@@ .*\n", diff)[1:]]
        return [recorded.edit(path, _side(lines, "-"), _side(lines, "+")) for lines in hunks]


def _side(lines: list[str], sign: str) -> str:
    kept = "".join(line if line[0] == "\\" else line[1:] if line[0] in (" ", sign) else "\0" for line in lines)
    return re.sub(r"\0\\ No newline.*\n?|\n\\ No newline.*\n?|\0", "", kept)


def _command(command: str | list[str]) -> str:
    """The command without the shell that codex wraps it in."""
    words = shlex.split(command) if isinstance(command, str) else command
    return words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else shlex.join(words)


READER = CodexReader
