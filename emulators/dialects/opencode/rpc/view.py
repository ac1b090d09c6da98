"""What an ACP client is told of the bus: chunks, tool calls and permission requests."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

from emulators.dialects.opencode.rpc import frames

if TYPE_CHECKING:
    from collections.abc import Container

    from emulators.dialects.opencode.app import App
    from emulators.dialects.opencode.project import Project
    from emulators.types import Json


class View:
    def __init__(self, app: App, known: Container[str]) -> None:
        """Only the `known` sessions are shown, which leaves subagents out."""
        self._app = app
        self._wire = app.process.wire
        self._known = known
        self._ids = count()
        #: By the id of our request: the permission request that it puts to the client, if it is one.
        self._open: dict[int, tuple[Project, Json] | None] = {}
        #: By the id of each call under way: the output that was last shown of it.
        self._calls: dict[str, str | None] = {}

    def update(self, session: str, name: str, /, **fields: object) -> None:
        params = {"sessionId": session, "update": {"sessionUpdate": name, **fields}}
        self._wire.send({"jsonrpc": "2.0", "method": "session/update", "params": params})

    def hear(self, project: Project, kind: str, properties: Json) -> None:
        id = properties.get("sessionID", "")
        if id not in self._known:
            return
        if kind == "permission.asked":
            self._ask(project, properties)
        elif kind == "message.part.updated" and properties["part"]["type"] == "tool":
            self._show_call(properties["part"], project.directory)
        elif kind == "message.part.delta":
            self._show_text(self._app.sessions[id].parts[-1], "assistant", properties["delta"])

    def replay(self, messages: list[Json], cwd: str) -> None:
        for message in messages:
            for part in message["parts"]:
                if part["type"] == "tool":
                    self._show_call(part, cwd)
                elif part.get("text"):
                    self._show_text(part, message["info"]["role"], part["text"])

    def answered(self, response: Json) -> bool:
        """Takes the client's response to one of our requests. False if there is no such request."""
        id = response["id"]
        if not isinstance(id, int) or id not in self._open:
            return False
        if waiting := self._open.pop(id):
            project, request = waiting
            result = response.get("result")
            outcome = result.get("outcome") if isinstance(result, dict) else None
            chosen = (
                outcome.get("optionId") if isinstance(outcome, dict) and outcome.get("outcome") == "selected" else None
            )
            if chosen in ("once", "always") and (change := self._change(request)):
                self._request(
                    "fs/write_text_file", request["sessionID"], path=change["path"], content=change["newText"]
                )
            project.reply(request["id"], chosen if chosen in ("once", "always") else "reject")
        return True

    def _ask(self, project: Project, request: Json) -> None:
        change = self._change(request)
        call = frames.permission_call(request) | ({"content": [change]} if change else {})
        asked = project, request
        self._request(
            "session/request_permission", request["sessionID"], asked, toolCall=call, options=frames.PERMISSION_OPTIONS
        )

    def _change(self, request: Json) -> Json | None:
        proposal = self._app.proposals.get(request["tool"]["callID"])
        return frames.diff(request["metadata"]["filepath"], *proposal) if proposal else None

    def _request(self, method: str, session: str, asked: tuple[Project, Json] | None = None, **params: object) -> None:
        id = next(self._ids)
        self._open[id] = asked
        self._wire.send({"jsonrpc": "2.0", "id": id, "method": method, "params": {"sessionId": session, **params}})

    def _show_text(self, part: Json, role: str, words: str) -> None:
        content = frames.text(words) | ({"annotations": {"audience": ["assistant"]}} if part.get("synthetic") else {})
        if part["type"] == "reasoning":
            self.update(part["sessionID"], "agent_thought_chunk", messageId=part["id"], content=content)
        else:
            name = "user_message_chunk" if role == "user" else "agent_message_chunk"
            self.update(part["sessionID"], name, messageId=part["messageID"], content=content)

    def _show_call(self, part: Json, cwd: str) -> None:
        session, id, state = part["sessionID"], part["callID"], part["state"]
        described = frames.described(id, part["tool"], state["input"], state.get("title"), cwd)
        if id not in self._calls:
            self._calls[id] = None
            self.update(session, "tool_call", **described, status="pending")
        if state["status"] == "running":
            output = state.get("metadata", {}).get("output") if part["tool"] == "bash" else None
            fresh = {"content": frames.content(output)} if output and output != self._calls[id] else {}
            self._calls[id] = output
            self.update(session, "tool_call_update", **described, status="in_progress", **fresh)
        elif state["status"] == "completed":
            del self._calls[id]
            self.update(session, "tool_call_update", **frames.completed(part))
        elif state["status"] == "error":
            del self._calls[id]
            raw = {key: state[key] for key in ("error", "metadata") if key in state}
            shown = frames.content(state["error"])
            self.update(session, "tool_call_update", **described, status="failed", content=shown, rawOutput=raw)
