"""opencode's store and exports, the output of `run --format json`, and the events of `serve`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from emulators import jsontext
from emulators.real import stores
from emulators.real.drafts import take
from emulators.real.drafts.reader import MALFORMED, Reader, Tools, acts_of
from emulators.real.drafts.take import Act, Thread
from emulators.types import Json

TOOLS: Tools = {
    "bash": lambda given: [take.shell(given["command"])],
    "read": lambda given: [Act("read", take.text(given["filePath"]))],
    "write": lambda given: [take.write(given["filePath"], given["content"])],
    "edit": lambda given: [take.edit(given["filePath"], given["oldString"], given["newString"])],
    "question": lambda given: take.asks(given["questions"]),
    "task": lambda given: [take.subagent(given["subagent_type"], given["prompt"])],
    "StructuredOutput": lambda given: [Act("answer", given)],
    "invalid": lambda given: [take.tool(given["tool"], {})],
}
SERVED = r"(?!apply_patch|plan_)(.+?)_(.+)"
PARTS = ("text", "reasoning", "tool", "step-finish")
PARTS_ASIDE = ("step-start", "patch", "snapshot", "file", "agent", "retry", "compaction")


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


class OpencodeReader(Reader):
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
                    self._held(session, message["info"]["id"])[0].update(message["info"])
                    for part in message["parts"]:
                        self._part(session, message["info"]["id"], part)
            case {"type": "session.created" | "session.updated", "properties": {"info": info}}:
                self._session(info)
            case {"type": "message.updated", "properties": {"info": info}}:
                self._held(info["sessionID"], info["id"])[0].update(info)
            case {"sessionID": _, "part": part} | {"type": "message.part.updated", "properties": {"part": part}}:
                self._part(part["sessionID"], part["messageID"], part)
            case {"type": "error", "sessionID": str(session), "error": error}:
                self._held(session, str(len(self._messages)))[0]["error"] = error
            case event:
                return "." in event["type"] and "properties" in event
        return True

    def finish(self) -> None:
        for (session, _), (info, parts) in self._messages.items():
            try:
                self._message(self.thread(session), info, list(parts.values()))
            except MALFORMED:
                self.take.notes["malformed messages"] += 1

    def _session(self, info: Json) -> None:
        thread = self.thread(info["id"])
        thread.cwd, thread.child = take.text(info.get("directory", "")), bool(info.get("parentID"))

    def _held(self, session: str, message: str) -> tuple[Json, dict[str, Json]]:
        return self._messages.setdefault((take.text(session), message), ({}, {}))

    def _part(self, session: str, message: str, part: Json) -> None:
        if part["type"] in PARTS:
            self._held(session, message)[1][part["id"]] = part
        elif part["type"] not in PARTS_ASIDE:
            self.take.notes[f"parts of the unknown kind `{part['type']}`"] += 1

    def _message(self, thread: Thread, info: Json, parts: list[Json]) -> None:
        if info.get("role") == "user":
            if typed := [part["text"] for part in parts if part["type"] == "text" and not part.get("synthetic")]:
                thread.prompt("\n".join(typed), info.get("time", {}).get("created"))
            return
        if info.get("summary") is True:  # a compaction
            return
        for part in parts:
            if part["type"] == "tool":
                self._call(thread, part)
            elif part["type"] == "step-finish":
                tokens, cache = part["tokens"], part["tokens"]["cache"]
                thread.spend(part["id"], tokens["input"], tokens["output"], cache["read"], cache["write"])
            else:
                thread.speak("say" if part["type"] == "text" else "think", part["text"])
        if info.get("error") and info["error"]["name"] != "MessageAbortedError":
            data = info["error"].get("data", {})
            thread.fail(f"{info['error']['name']} {data.get('statusCode')} {data.get('message')}")
        if "role" not in info and (info or any(part.get("reason") == "stop" for part in parts)):
            thread.end()  # `run` does not print prompts

    def _call(self, thread: Thread, part: Json) -> None:
        state, details = part["state"], part["state"].get("metadata") or {}
        acts = acts_of(TOOLS, part["tool"], state["input"], SERVED)
        if acts and acts[0].kind == "subagent":
            acts[0].child = details.get("sessionId")
        path, title = str(state["input"].get("filePath")), state.get("title")
        if not thread.cwd and title and path.endswith(f"/{title}"):  # `run` names no folder, but for this
            thread.cwd = path.removesuffix(f"/{title}")
        thread.call(part["callID"], *acts)
        if state["status"] in ("completed", "error"):
            output = details.get("display", {}).get("text") or state.get("output") or state.get("error", "")
            output = re.sub(r"\A\(no output\)\Z|\A<task .*\n<task_result>\n|\n</task_result>\n</task>\Z", "", output)
            failed = state["status"] == "error" or part["tool"] == "invalid" or bool(details.get("exit"))
            thread.result(part["callID"], output, failed)


READER = OpencodeReader
