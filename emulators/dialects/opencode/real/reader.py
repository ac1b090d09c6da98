"""opencode's store and exports, the output of `run --format json`, and the events of `serve`."""

import re
from collections.abc import Iterator
from pathlib import Path

from emulators import jsontext
from emulators.real import stores
from emulators.real.drafts import changes, recorded
from emulators.real.drafts.recorded import MALFORMED, RecordedSession, RecordedStep, Tools, TranscriptReader, steps_of
from emulators.types import Json

TOOLS: Tools = {
    "bash": lambda given: [RecordedStep("shell", recorded.text(given["command"]))],
    "read": lambda given: [RecordedStep("read", recorded.text(given["filePath"]))],
    "write": lambda given: [recorded.write(given["filePath"], given["content"])],
    "edit": lambda given: [recorded.edit(given["filePath"], given["oldString"], given["newString"])],
    "question": lambda given: list(map(recorded.question, given["questions"])),
    "task": lambda given: [recorded.in_background(_task(given), given.get("background"))],
    "multiedit": lambda given: [
        recorded.edit(given["filePath"], one["oldString"], one["newString"]) for one in given["edits"]
    ],
    "apply_patch": lambda given: changes.of_patch(given["patchText"]),
    "patch": lambda given: changes.of_patch(given["patchText"]),
    "skill": lambda given: [RecordedStep("skill", recorded.text(given["name"]))],
    "todowrite": lambda given: [recorded.plan((one["content"], one["status"]) for one in given["todos"])],
    "StructuredOutput": lambda given: [RecordedStep("answer", given)],
    "invalid": lambda given: [recorded.tool(given["tool"], {})],
}
MCP_TOOL = r"(?!apply_patch|plan_)(.+?)_(.+)"
SESSIONS = "select id, parent_id parentID, directory from session where time_updated >= ? order by time_created"
ROWS = "select * from {} where session_id in (select id from session where time_updated >= ?) order by id"
PARTS = ("text", "reasoning", "tool", "step-finish", "compaction", "file", "subtask")
IGNORED_PARTS = ("step-start", "patch", "snapshot", "agent", "retry")
#: The reasons for a message's end that are failures.
ENDINGS = {"length": "max_tokens", "content-filter": "refusal"}


def _task(given: Json) -> RecordedStep:
    return recorded.subagent(given["subagent_type"], given["prompt"], given["subagent_type"], usual="general")


class OpencodeReader(TranscriptReader):
    """The events give a message and its parts many times over, so each is taken up in its last form, at the end."""

    @staticmethod
    def stored(path: Path, since: float) -> Iterator[Json]:
        for row in stores.query(path, SESSIONS, since * 1000):
            yield {"info": row, "messages": []}
        for row in stores.query(path, ROWS.format("message"), since * 1000):
            info = jsontext.loads(row["data"]) | {"id": row["id"], "sessionID": row["session_id"]}
            yield {"type": "message.updated", "properties": {"info": info}}
        for row in stores.query(path, ROWS.format("part"), since * 1000):
            ids = {"id": row["id"], "sessionID": row["session_id"], "messageID": row["message_id"]}
            yield {"type": "message.part.updated", "properties": {"part": jsontext.loads(row["data"]) | ids}}

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._by_itself = True
        self._messages: dict[tuple[str, str], tuple[Json, dict[str, Json]]] = {}

    def read(self, record: Json) -> bool:
        match record.get("payload", record):
            case {"info": {"id": str(session)} as info, "messages": list(messages)}:
                self._session(info)
                for message in messages:
                    self._message_so_far(session, message["info"]["id"])[0].update(message["info"])
                    for part in message["parts"]:
                        self._part(session, message["info"]["id"], part)
            case {"id": str(), "time": dict(), "title": str()} as info:
                self._session(info)
                self._read_storage(info["id"])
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

    def subagent_files(self) -> list[Path]:
        beside = (self.path.with_name(f"{child}.json") for child in self.children() if child.isidentifier())
        return [path for path in beside if path.exists()]

    def _read_storage(self, session: str) -> None:
        """Before it had a database, opencode kept a file for each session, message and part."""
        storage = self.path.resolve().parent.parent.parent
        for info in self._files(storage / "message", session):
            self._message_so_far(session, info["id"])[0].update(info)
            for part in self._files(storage / "part", info["id"]):
                self._part(session, info["id"], part)

    def _files(self, folder: Path, owner: str) -> Iterator[Json]:
        for path in sorted((folder / owner).glob("*.json")) if owner.isidentifier() else ():
            try:
                yield jsontext.loads(path.read_text("utf-8-sig"))
            except (OSError, ValueError):
                self.run.notes[f"files in {folder} that could not be read"] += 1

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
            for part in parts:
                if part["type"] == "compaction":
                    self._by_itself = part.get("auto", True)
                elif part["type"] == "subtask" and not typed:
                    session.prompt(part["prompt"], info.get("time", {}).get("created"))
            if any(part["type"] == "file" for part in parts):
                self.run.notes[recorded.IMAGES] += 1
            return
        if info.get("summary") is True:
            session.compact("\n".join(part["text"] for part in parts if part["type"] == "text"), self._by_itself)
            return
        this = object()
        for part in parts:
            if part["type"] == "tool":
                self._call(session, part, this)
            elif part["type"] == "step-finish":
                tokens, cache = part["tokens"], part["tokens"]["cache"]
                this = object()
                session.add_usage(part["id"], tokens["input"], tokens["output"], cache["read"], cache["write"])
            elif part.get("synthetic"):  # in `run`, where only this tells that the last text was a summary
                if part.get("metadata", {}).get("compaction_continue"):
                    session.compact(session.take_back_text())
            elif part["type"] == "file":
                self.run.notes["files in an answer, which are left out"] += 1
            else:
                session.add_text("say" if part["type"] == "text" else "think", part["text"])
        ending = next((ENDINGS[part["reason"]] for part in parts if part.get("reason") in ENDINGS), None)
        if (error := info.get("error")) and error["name"] == "MessageAbortedError":
            self.run.notes[recorded.INTERRUPTED] += 1
        elif error:
            data = error.get("data", {})
            session.fail(data.get("message", ""), f"{error['name']} {data.get('statusCode')}")
        elif ending:
            session.turn.steps.append(RecordedStep("fail", ending))
        if "role" not in info and (info or any(part.get("reason") in ("stop", "length") for part in parts)):
            session.end()  # `run` does not print prompts

    def _call(self, session: RecordedSession, part: Json, message: object) -> None:
        state, details = part["state"], part["state"].get("metadata") or {}
        steps = steps_of(TOOLS, part["tool"], state["input"], MCP_TOOL)
        if steps and steps[0].kind == "subagent":
            steps[0].child = details.get("sessionId")
        path, title = str(state["input"].get("filePath")), state.get("title")
        if not session.cwd and title and path.endswith(f"/{title}"):  # `run` names no folder, but for this
            session.cwd = path.removesuffix(f"/{title}")
        session.call(part["callID"], *steps, message=message)
        if state["status"] in ("completed", "error"):
            output = details.get("display", {}).get("text") or state.get("output") or state.get("error", "")
            output = re.sub(r"\A\(no output\)\Z|\A<task .*\n<task_result>\n|\n</task_result>\n</task>\Z", "", output)
            failed = state["status"] == "error" or part["tool"] == "invalid" or bool(details.get("exit"))
            session.result(part["callID"], output, failed)


READER = OpencodeReader
