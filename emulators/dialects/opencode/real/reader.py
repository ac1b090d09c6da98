"""opencode's store and exports, the output of `run --format json`, and the events of `serve`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from emulators import jsontext
from emulators.real import stores
from emulators.real.drafts import recorded
from emulators.real.drafts.reader import MALFORMED, Tools, TranscriptReader, steps_of
from emulators.real.drafts.recorded import RecordedSession, RecordedStep
from emulators.types import Json

TOOLS: Tools = {
    "bash": lambda given: [recorded.shell(given["command"])],
    "read": lambda given: [RecordedStep("read", recorded.text(given["filePath"]))],
    "write": lambda given: [recorded.write(given["filePath"], given["content"])],
    "edit": lambda given: [recorded.edit(given["filePath"], given["oldString"], given["newString"])],
    "question": lambda given: recorded.questions(given["questions"]),
    "task": lambda given: [recorded.subagent(given["subagent_type"], given["prompt"])],
    "StructuredOutput": lambda given: [RecordedStep("answer", given)],
    "invalid": lambda given: [recorded.tool(given["tool"], {})],
}
MCP_TOOL = r"(?!apply_patch|plan_)(.+?)_(.+)"
PARTS = ("text", "reasoning", "tool", "step-finish")
IGNORED_PARTS = ("step-start", "patch", "snapshot", "file", "agent", "retry", "compaction")


def stored(path: Path, since: float = 0) -> Iterator[Json]:
    """An export of each session in the store that has changed since then. Raises sqlite3.Error or ValueError."""
    statement = "select id, parent_id, directory from session where time_updated >= ? order by time_created"
    for session in stores.query(path, statement, since * 1000):
        rows = {
            table: stores.query(path, f"select * from {table} where session_id = ? order by id", session["id"])
            for table in ("message", "part")
        }
        messages = {
            row["id"]: {"info": jsontext.loads(row["data"]) | {"id": row["id"]}, "parts": []} for row in rows["message"]
        }
        for row in rows["part"]:
            messages.get(row["message_id"], {"parts": []})["parts"].append(
                jsontext.loads(row["data"]) | {"id": row["id"]}
            )
        info = {"id": session["id"], "parentID": session["parent_id"], "directory": session["directory"]}
        yield {"info": info, "messages": list(messages.values())}


class OpencodeReader(TranscriptReader):
    """The events give a message and its parts many times over, so each is taken up in its last form, at the end."""

    stored = staticmethod(stored)

    def __init__(self) -> None:
        super().__init__()
        self._messages: dict[tuple[str, str], tuple[Json, dict[str, Json]]] = {}

    def read(self, record: Json) -> bool:
        match record.get("payload", record):
            case {"info": {"id": str(session)} as info, "messages": list(messages)}:
                self._session(info)
                for message in messages:
                    self._message_so_far(session, message["info"]["id"])[0].update(message["info"])
                    for part in message["parts"]:
                        self._part(session, message["info"]["id"], part)
            case {"type": "session.created" | "session.updated", "properties": {"info": info}}:
                self._session(info)
            case {"type": "message.updated", "properties": {"info": info}}:
                self._message_so_far(info["sessionID"], info["id"])[0].update(info)
            case {"sessionID": _, "part": part} | {"type": "message.part.updated", "properties": {"part": part}}:
                self._part(part["sessionID"], part["messageID"], part)
            case {"type": "error", "sessionID": str(session), "error": error}:
                self._message_so_far(session, str(len(self._messages)))[0]["error"] = error
            case event:
                return "." in event["type"] and "properties" in event
        return True

    def finish(self) -> None:
        for (session, _), (info, parts) in self._messages.items():
            try:
                self._message(self.session(session), info, list(parts.values()))
            except MALFORMED:
                self.run.notes["malformed messages"] += 1

    def _session(self, info: Json) -> None:
        session = self.session(info["id"])
        session.cwd, session.child = recorded.text(info.get("directory", "")), bool(info.get("parentID"))

    def _message_so_far(self, session: str, message: str) -> tuple[Json, dict[str, Json]]:
        return self._messages.setdefault((recorded.text(session), message), ({}, {}))

    def _part(self, session: str, message: str, part: Json) -> None:
        if part["type"] in PARTS:
            self._message_so_far(session, message)[1][part["id"]] = part
        elif part["type"] not in IGNORED_PARTS:
            self.run.notes[f"parts of the unknown kind `{part['type']}`"] += 1

    def _message(self, session: RecordedSession, info: Json, parts: list[Json]) -> None:
        if info.get("role") == "user":
            if typed := [part["text"] for part in parts if part["type"] == "text" and not part.get("synthetic")]:
                session.prompt("\n".join(typed), info.get("time", {}).get("created"))
            return
        if info.get("summary") is True:  # a compaction
            return
        for part in parts:
            if part["type"] == "tool":
                self._call(session, part)
            elif part["type"] == "step-finish":
                tokens, cache = part["tokens"], part["tokens"]["cache"]
                session.add_usage(part["id"], tokens["input"], tokens["output"], cache["read"], cache["write"])
            else:
                session.add_text("say" if part["type"] == "text" else "think", part["text"])
        if info.get("error") and info["error"]["name"] != "MessageAbortedError":
            data = info["error"].get("data", {})
            session.fail(f"{info['error']['name']} {data.get('statusCode')} {data.get('message')}")
        if "role" not in info and (info or any(part.get("reason") == "stop" for part in parts)):
            session.end()  # `run` does not print prompts

    def _call(self, session: RecordedSession, part: Json) -> None:
        state, details = part["state"], part["state"].get("metadata") or {}
        steps = steps_of(TOOLS, part["tool"], state["input"], MCP_TOOL)
        if steps and steps[0].kind == "subagent":
            steps[0].child = details.get("sessionId")
        path, title = str(state["input"].get("filePath")), state.get("title")
        if not session.cwd and title and path.endswith(f"/{title}"):  # `run` names no folder, but for this
            session.cwd = path.removesuffix(f"/{title}")
        session.call(part["callID"], *steps)
        if state["status"] in ("completed", "error"):
            output = details.get("display", {}).get("text") or state.get("output") or state.get("error", "")
            output = re.sub(r"\A\(no output\)\Z|\A<task .*\n<task_result>\n|\n</task_result>\n</task>\Z", "", output)
            failed = state["status"] == "error" or part["tool"] == "invalid" or bool(details.get("exit"))
            session.result(part["callID"], output, failed)


READER = OpencodeReader
