"""A conversation's events as ACP updates, and its permission requests."""

from emulators.dialects.copilot.app import CopilotOptions
from emulators.dialects.copilot.client import UNAVAILABLE, CopilotClient
from emulators.hints import Json, Wait
from emulators.protocols import acp
from emulators.protocols.acp_view import AcpView
from emulators.protocols.jsonrpc import RpcError
from emulators.runtime.ids import Ids

NAMES = {"allow_once": "Allow once", "allow_always": "Always allow", "reject_once": "Deny"}
OPTIONS = [{"optionId": kind, "kind": kind, "name": name} for kind, name in NAMES.items()]
#: The kind of each tool's call, and the first word of its title.
FILE_TOOLS = {"view": ("read", "Viewing"), "create": ("edit", "Creating"), "edit": ("edit", "Editing")}
NOTICES = {"session.info": "Info", "session.warning": "Warning", "session.error": "Error"}


class CopilotAcpClient(CopilotClient):
    def __init__(self, view: AcpView, options: CopilotOptions, ids: Ids) -> None:
        self._view, self._options, self._ids = view, options, ids
        self._calls: dict[str, Json] = {}

    def replay(self, events: list[Json]) -> None:
        for event in events:
            try:
                if event["type"] == "user.message" and "agentId" not in event:
                    self._view.show(_chunk("user_message", event["data"]["content"]))
                elif event["type"] == "assistant.message" and event["data"]["content"]:
                    self._view.show(_chunk("agent_message", event["data"]["content"]))
                elif event["type"].startswith(("tool.", "session.error")):
                    self.show(event)
            except (KeyError, TypeError, AttributeError):  # the file was damaged
                continue

    def show(self, event: Json) -> None:
        if update := self._update(event["type"], event["data"]):
            if "agentId" in event and "toolCallId" in update:
                update["_meta"] = {"github.com/copilot": {"agentId": event["agentId"]}}
            self._view.show(update)

    def _update(self, kind: str, data: Json) -> Json | None:
        changed = {"sessionUpdate": "tool_call_update", "toolCallId": data.get("toolCallId")}
        match kind:
            case "assistant.message_delta":
                return _chunk("agent_message", data["deltaContent"])
            case "assistant.message" if data["content"] and not self._options.streaming:
                return _chunk("agent_message", data["content"])
            case "assistant.reasoning_delta":
                return _chunk("agent_thought", data["deltaContent"])
            case "session.title_changed":
                return {"sessionUpdate": "session_info_update", "title": data["title"], "updatedAt": self._ids.iso()}
            case "session.usage_info":
                return {"sessionUpdate": "usage_update", "used": data["currentTokens"], "size": data["tokenLimit"]}
            case "tool.execution_start":
                call = self._calls[data["toolCallId"]] = _call(data)
                return {"sessionUpdate": "tool_call", **call}
            case "tool.execution_partial_result" if data["partialOutput"]:
                return changed | {"content": [acp.tool_text(data["partialOutput"])]}
            case "tool.execution_complete":
                call = self._calls.pop(data["toolCallId"])
                if not data["success"]:
                    return changed | {"status": "failed", "rawOutput": data["error"]}
                content = call.get("content") or [acp.tool_text(data["result"]["content"])]
                shown = {} if call["kind"] == "read" else {"content": content}
                return changed | {"status": "completed", **shown, "rawOutput": data["result"]}
        return _chunk("agent_message", f"{NOTICES[kind]}: {data['message']}") if kind in NOTICES else None

    def decide(self, asked: Json, wait: Wait) -> Json:
        request, prompt = asked["permissionRequest"], asked["promptRequest"]
        call = {key: value for key, value in self._calls[request["toolCallId"]].items() if key != "content"}
        if prompt["kind"] == "path":
            call |= {"title": "Access paths outside trusted directories", "rawInput": {"path": prompt["paths"][0]}}
        elif request["kind"] == "shell":
            call["rawInput"] = {"command": request["fullCommandText"], "commands": prompt["commandIdentifiers"]}
        elif request["kind"] == "write":
            call |= {"title": request["intention"], "rawInput": {key: request[key] for key in ("fileName", "diff")}}
        elif request["kind"] == "mcp":
            call["title"] = request["toolTitle"]
        try:
            chosen = self._view.ask_permission(call, OPTIONS, wait)["kind"]
        except RpcError:
            return UNAVAILABLE
        if chosen == "allow_always":
            if prompt["kind"] == "path":
                self._options.folders += prompt["paths"]
            elif request["kind"] == "mcp":
                self._options.allow.append(f"{request['serverName']}({request['toolTitle']})")
            elif request["kind"] == "shell":
                self._options.allow.append(f"shell({request['fullCommandText']})")
            else:
                self._options.allow.append(request["kind"])
        return {"kind": "denied-interactively-by-user" if chosen == "reject_once" else "approved"}


def _chunk(kind: str, text: str) -> Json:
    return {"sessionUpdate": f"{kind}_chunk", "content": acp.text_block(text)}


def _call(started: Json) -> Json:
    name, given = started["toolName"], started["arguments"]
    call = {"toolCallId": started["toolCallId"], "title": given.get("description") or name}
    call |= {"kind": "execute" if name == "bash" else "other", "status": "pending", "rawInput": given}
    if name in FILE_TOOLS and isinstance(path := given.get("path"), str):
        call |= {"kind": FILE_TOOLS[name][0], "title": f"{FILE_TOOLS[name][1]} {path}", "locations": [{"path": path}]}
        if name != "view":
            after = given.get("file_text", given.get("new_str", ""))
            call["content"] = [acp.tool_diff(path, given.get("old_str", ""), after)]
    return call
