"""What an ACP client is told of opencode's events: chunks, tool calls, permission requests and usage."""

from collections.abc import Container

from emulators.dialects.opencode.acp import frames
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.session import OpencodeSession
from emulators.protocols import acp
from emulators.types import Json


class OpencodeAcpView:
    def __init__(self, agent: acp.AcpAgent, sessions: dict[str, OpencodeSession], known: Container[str]) -> None:
        """Only the `known` sessions are shown, which leaves subagents out."""
        self._post, self._update = agent.post, agent.update
        self._sessions = sessions
        self._known = known
        #: By the id of each call under way: the output that was last shown of it.
        self._calls: dict[str, str | None] = {}

    def on_event(self, project: Project, kind: str, properties: Json) -> None:
        id = properties.get("sessionID", "")
        if id not in self._known:
            return
        if kind == "permission.asked":
            self._ask(project, properties)
        elif kind == "message.part.updated" and properties["part"]["type"] == "tool":
            self._show_call(properties["part"], project.directory)
        elif kind == "message.part.delta":
            self._show_text(self._sessions[id].conversation.parts[-1], "assistant", properties["delta"])

    def replay(self, messages: list[Json], cwd: str) -> None:
        for message in messages:
            for part in message["parts"]:
                if part["type"] == "tool":
                    self._show_call(part, cwd)
                elif part.get("text"):
                    self._show_text(part, message["info"]["role"], part["text"])

    def show_usage(self, conversation: Conversation) -> None:
        if last := conversation.assistant:
            used = last["tokens"]["input"] + sum(last["tokens"]["cache"].values())
            cost = {"amount": conversation.info["cost"], "currency": "USD"}
            size = conversation.project.models.facts(last)[1]
            self._update(conversation.id, "usage_update", used=used, size=size, cost=cost)

    def _ask(self, project: Project, request: Json) -> None:
        session, call, path = request["sessionID"], frames.permission_call(request), request["metadata"].get("filepath")
        if proposal := project.proposals.get(call["toolCallId"]):
            call["content"] = [acp.tool_diff(path, *proposal)]

        def on_response(response: Json) -> None:
            option = acp.selected_option(response)
            reply = option if option in ("once", "always") else "reject"
            if reply != "reject" and (change := project.proposals.get(call["toolCallId"])):  # an abort removes it
                self._post("fs/write_text_file", {"sessionId": session, "path": path, "content": change[1]})
            project.reply(request["id"], reply)

        params = {"sessionId": session, "toolCall": call, "options": frames.PERMISSION_OPTIONS}
        self._post("session/request_permission", params, on_response)

    def _show_text(self, part: Json, role: str, words: str) -> None:
        content = acp.text_block(words)
        if part.get("synthetic"):
            content["annotations"] = {"audience": ["assistant"]}
        if part["type"] == "reasoning":
            self._update(part["sessionID"], "agent_thought_chunk", messageId=part["id"], content=content)
        else:
            name = "user_message_chunk" if role == "user" else "agent_message_chunk"
            self._update(part["sessionID"], name, messageId=part["messageID"], content=content)

    def _show_call(self, part: Json, cwd: str) -> None:
        session, id, state = part["sessionID"], part["callID"], part["state"]
        described = frames.described(id, part["tool"], state["input"], state.get("title"), cwd)
        if id not in self._calls:
            self._calls[id] = None
            self._update(session, "tool_call", **described, status="pending")
        if state["status"] == "running":
            output = state.get("metadata", {}).get("output") if part["tool"] == "bash" else None
            fresh = {"content": [acp.tool_text(output)]} if output and output != self._calls[id] else {}
            self._calls[id] = output
            self._update(session, "tool_call_update", **described, status="in_progress", **fresh)
        elif state["status"] == "completed":
            del self._calls[id]
            self._update(session, "tool_call_update", **frames.completed(part))
        elif state["status"] == "error":
            del self._calls[id]
            raw = {key: state[key] for key in ("error", "metadata") if key in state}
            shown = [acp.tool_text(state["error"])]
            self._update(session, "tool_call_update", **described, status="failed", content=shown, rawOutput=raw)
