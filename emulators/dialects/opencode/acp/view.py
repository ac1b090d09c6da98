"""What an ACP client is told of opencode's events: chunks, tool calls, permission requests and usage."""

import os
from collections.abc import Container
from threading import Lock

from emulators.dialects.opencode.acp.content import AUDIENCES, file_block
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.session import OpencodeSession
from emulators.protocols import acp
from emulators.types import Json

KINDS = {
    "bash": "execute",
    "webfetch": "fetch",
    **dict.fromkeys(("edit", "write", "apply_patch"), "edit"),
    **dict.fromkeys(("grep", "glob"), "search"),
    "read": "read",
    "task": "think",
}
#: The keys of a tool's input, or of a permission's metadata, that hold paths.
PLACES = {
    **dict.fromkeys(("read", "edit", "write"), ("filePath", "filepath")),
    **dict.fromkeys(("grep", "glob"), ("path",)),
    "external_directory": ("filepath", "parentDir", "directories"),
}
#: The keys of a permission's metadata that may give its title.
TITLES = {
    "external_directory": ("command", "parentDir"),
    "webfetch": ("url",),
    **dict.fromkeys(("grep", "glob"), ("pattern",)),
    "edit": ("filepath",),
}
PERMISSION_OPTIONS = [
    {"optionId": "once", "kind": "allow_once", "name": "Allow once"},
    {"optionId": "always", "kind": "allow_always", "name": "Always allow"},
    {"optionId": "reject", "kind": "reject_once", "name": "Reject"},
]


class OpencodeAcpView:
    def __init__(self, agent: acp.AcpAgent, sessions: dict[str, OpencodeSession], known: Container[str]) -> None:
        """Only the `known` sessions are shown, which leaves subagents out."""
        self._post, self._update = agent.post, agent.update
        self._sessions = sessions
        self._known = known
        #: By the id of each call under way: the output that was last shown of it.
        self._calls: dict[str, str | None] = {}
        #: Each session's permission requests. The client is asked one at a time.
        self._asking: dict[str, list[Json]] = {}
        self._asking_lock = Lock()

    def on_event(self, project: Project, kind: str, properties: Json) -> None:
        id = properties.get("sessionID", "")
        if id not in self._known:
            return
        if kind == "permission.asked":
            with self._asking_lock:
                queue = self._asking.setdefault(id, [])
                queue.append(properties)
                is_first = len(queue) == 1
            if is_first:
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
                elif part["type"] == "file" and (block := file_block(part)):
                    self._update(part["sessionID"], "user_message_chunk", messageId=part["messageID"], content=block)

    def show_usage(self, conversation: Conversation) -> None:
        if last := conversation.assistant:
            used = last["tokens"]["input"] + sum(last["tokens"]["cache"].values())
            cost = {"amount": conversation.info["cost"], "currency": "USD"}
            size = conversation.project.models.context_window(last)
            self._update(conversation.id, "usage_update", used=used, size=size, cost=cost)

    def _ask(self, project: Project, request: Json) -> None:
        session, call, path = request["sessionID"], _permission_call(request), request["metadata"].get("filepath")
        if proposal := project.proposals.get(call["toolCallId"]):
            call["content"] = [acp.tool_diff(path, *proposal)]
        for file in request["metadata"].get("files", ()):
            if proposal := project.proposals.get(f"{call['toolCallId']} {file['filePath']}"):
                call.setdefault("content", []).append(
                    acp.tool_diff(file.get("movePath") or file["filePath"], *proposal)
                )

        def on_response(response: Json) -> None:
            reply = "reject"
            match response:
                case {"result": {"outcome": {"outcome": "selected", "optionId": "once" | "always" as option}}}:
                    reply = option
            if reply != "reject" and (change := project.proposals.get(call["toolCallId"])):  # an abort removes it
                self._post("fs/write_text_file", {"sessionId": session, "path": path, "content": change[1]})
            project.reply(request["id"], reply)
            with self._asking_lock:
                del self._asking[session][0]
                following = self._asking[session][:1]
            for one in following:
                self._ask(project, one)

        params = {"sessionId": session, "toolCall": call, "options": PERMISSION_OPTIONS}
        self._post("session/request_permission", params, on_response)

    def _show_text(self, part: Json, role: str, words: str) -> None:
        content = acp.text_block(words)
        if audience := [who for who, flag in AUDIENCES.items() if part.get(flag)]:
            content["annotations"] = {"audience": audience[:1]}
        if part["type"] == "reasoning":
            self._update(part["sessionID"], "agent_thought_chunk", messageId=part["id"], content=content)
        else:
            name = "user_message_chunk" if role == "user" else "agent_message_chunk"
            self._update(part["sessionID"], name, messageId=part["messageID"], content=content)

    def _show_call(self, part: Json, cwd: str) -> None:
        session, id, state = part["sessionID"], part["callID"], part["state"]
        described = _described(id, part["tool"], state["input"], state.get("title"), cwd)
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
            self._update(session, "tool_call_update", **_completed(part))
        elif state["status"] == "error":
            del self._calls[id]
            raw = {key: state[key] for key in ("error", "metadata") if key in state}
            shown = [acp.tool_text(state["error"])]
            self._update(session, "tool_call_update", **described, status="failed", content=shown, rawOutput=raw)


def _described(id: str, tool: str, input: Json, title: str | None, cwd: str | None) -> Json:
    """What most updates of a call say of it."""
    found = (input.get(key) for key in PLACES.get(tool, ()))
    paths = [path for value in found for path in (value if isinstance(value, list) else [value])]
    if tool == "bash":
        title = input["command"] if isinstance(input.get("command"), str) else title
        paths = [cwd and os.path.normpath(os.path.join(cwd, str(input.get("workdir", ""))))]
        input = input | ({"cwd": cwd} if cwd and "workdir" not in input else {})
    locations = [{"path": path} for path in dict.fromkeys(path for path in paths if path and isinstance(path, str))]
    kind = KINDS.get(tool, "other")
    return {"toolCallId": id, "title": title or tool, "kind": kind, "locations": locations, "rawInput": input}


def _completed(part: Json) -> Json:
    state = part["state"]
    display = state["metadata"].get("display", {}) if part["tool"] == "read" else {}
    shown = [acp.tool_text(display.get("text", "\n".join(display.get("entries", ()))) if display else state["output"])]
    if part["tool"] == "edit":
        given = state["input"]
        shown.append(acp.tool_diff(given["filePath"], given["oldString"], given["newString"]))
    for attached in state.get("attachments", ()):
        if attached["mime"].startswith("image/"):
            image = {"type": "image", "mimeType": attached["mime"], "data": attached["url"].partition(",")[2]}
            shown.append({"type": "content", "content": image})
    return {
        "toolCallId": part["callID"],
        "status": "completed",
        **({"title": state["title"]} if state["title"] else {}),
        "content": shown,
        "rawOutput": {key: state[key] for key in ("output", "metadata", "attachments") if key in state},
    }


def _permission_call(request: Json) -> Json:
    name, facts = request["permission"], request["metadata"]
    if changed := facts.get("files") if name == "edit" else None:  # a patch
        paths = dict.fromkeys(one[key] for one in changed for key in ("filePath", "movePath") if one.get(key))
        named = changed[0]["relativePath"] if len(changed) == 1 else f"{len(changed)} files"
        call = _described(request["tool"]["callID"], name, facts, named, None)
        return call | {"status": "pending", "locations": [{"path": path} for path in paths]}
    title = next((facts[key] for key in TITLES.get(name, ()) if key in facts), None)
    id = request.get("tool", {}).get("callID", request["id"])
    return _described(id, name, facts, title, None) | {"status": "pending"}
