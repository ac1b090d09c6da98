"""Shows turns as ACP updates, and makes requests of the ACP client."""

from __future__ import annotations

import os
from datetime import datetime

from emulators import files, jsontext
from emulators.dialects.qwen import catalogue, failures, store
from emulators.dialects.qwen.calls import SHELL
from emulators.dialects.qwen.chat import Chat
from emulators.dialects.qwen.results import QwenResult, refused
from emulators.dialects.qwen.rules import QwenRule
from emulators.dialects.qwen.session import QwenSession
from emulators.engine.events import Block, Failure, Message, StopTurn, Turn
from emulators.engine.process import Process
from emulators.hints import TYPE_CHECKING, Json
from emulators.protocols import acp
from emulators.protocols.acp_view import CHUNKS, AcpView
from emulators.protocols.jsonrpc import INTERNAL_ERROR, METHOD_NOT_FOUND, RpcError
from emulators.runtime import waiting

if TYPE_CHECKING:
    from emulators.dialects.qwen.tools import QwenToolRun

REFUSALS = {
    "disabled": 'Tool "{}" not found in registry.',
    "unknown": 'Tool "{}" not found in registry.',
    "plan": 'Plan mode is active. The tool "{}" cannot be executed',
}
#: The request for messages that the client may have queued, and how long qwen waits for its answer.
DRAIN, DRAIN_SECONDS = "craft/drainMidTurnQueue", 2


class QwenAcpSession(QwenSession):
    def __init__(self, process: Process, chat: Chat, agent: acp.AcpAgent, offers: Json) -> None:
        super().__init__(process, chat)
        self.agent, self.view, self._offers = agent, AcpView(agent, self.id), offers
        self._error: RpcError | None = None
        self._drains = True

    def set_mode(self, mode: str, **more: object) -> None:
        if mode == "plan" != self.chat.mode:
            more["planExecutionMode"] = self.chat.mode
        self.chat.mode = mode
        params = {"v": 1, "sessionId": self.id, "currentModeId": mode, **more}
        self.agent.send({"method": "qwen/notify/session/mode-update", "params": params})

    def replay(self, row: Json) -> None:
        moment = round(datetime.fromisoformat(row.get("timestamp", "1970-01-01")).timestamp() * 1000)
        meta: Json = {"timestamp": moment, "qwenTranscript": {"sourceRecordIds": [row["uuid"]]}}
        parts = store.parts(row)
        for at, part in enumerate(part for part in parts if "text" in part):
            kind = CHUNKS["reasoning" if "thought" in part else "text"]
            segment = meta["qwenTranscript"] | {"segmentId": f"{row['uuid']}:{at}"}
            kind = "user_message_chunk" if row["type"] == "user" else kind
            self._say(kind, part["text"], _meta=meta | {"qwenTranscript": segment})
        if row["type"] == "assistant":
            self._say(CHUNKS["text"], "", _meta=meta | _usage(row))
        for part in parts:
            match part:
                case {"functionCall": {"id": id, "name": str(name), "args": dict(given)}}:
                    self._update("tool_call", id, name, meta, status="in_progress", **self._about(name, given, True))
                case {"functionResponse": {"id": id, "name": str(name), "response": dict(response)}}:
                    shown = row.get("toolCallResult", {}).get("resultDisplay")
                    text = str(response.get("error", response.get("output", "")))
                    self._finish_call(id, name, QwenResult(text, shown, error="error" in response), meta)

    # Requests of the client

    def read_text(self, path: str, purpose: str) -> str:
        if not self._offers.get("readTextFile"):
            return super().read_text(path, purpose)
        return self.view.read_file(path, self.wait, **({"limit": 1000} if purpose == "read_file" else {}))

    def write_text(self, path: str, content: str, tool: str) -> None:
        if not self._offers.get("writeTextFile"):
            return super().write_text(path, content, tool)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        about = {"bom": False, "encoding": "utf-8", "lineEnding": "crlf" if "\r\n" in content else "lf"}
        about = about if os.path.exists(path) or tool == "edit" else {"bom": False}
        about |= {"qwen-code/tool-write-origin": {"version": 1, "source": tool}}
        return self.view.write_file(path, content, self.wait, _meta=about)

    def ask(self, tool: QwenToolRun) -> QwenResult | None:
        """A refusal of the client's ends the turn."""
        from emulators.dialects.qwen.permissions import EDITS, rules_for

        call, rules = tool.call, rules_for(tool.call, self.cwd)
        scope = ", ".join(rule[5:-1] for rule in rules) if call.name == SHELL else call.name.split("__", 2)[-1]
        scope = f": {scope}" if call.name == SHELL or call.name.startswith("mcp__") else ""
        always = {"_project": f"Always Allow in project{scope}", "_user": f"Always Allow for user{scope}"}
        always = {} if tool.must_ask else {"": "Allow All Edits"} if call.name in EDITS else always
        offered = [(f"proceed_always{place}", name, "allow_always") for place, name in always.items()]
        offered += [("proceed_once", "Allow", "allow_once"), ("cancel", "Reject", "reject_once")]
        options = [{"optionId": id, "name": name, "kind": kind} for id, name, kind in offered]
        about = self._about(call.name, call.input, False) | {"toolCallId": call.id, "status": "pending"}
        if change := tool.effect.change:
            about["content"] = [acp.tool_diff(tool.effect.path, change[0] or "", change[1])]
        about["_meta"] = {"toolName": call.name}
        try:
            chosen = self.view.ask_permission(about, options, self.wait)["optionId"]
        except RpcError as error:
            return refused(f'Permission request failed for "{call.name}": {error}', final=True)
        except waiting.Interrupted:  # also for the outcome `cancelled`, which by itself only refuses the call
            self.check()
            chosen = "cancel"
        if chosen == "proceed_always":
            self.view.show({"sessionUpdate": "current_mode_update", "currentModeId": "auto-edit"})
            self.set_mode("auto-edit", legacyFrameSent=True)
        elif chosen.startswith("proceed_always"):
            self.chat.rules.allow += [QwenRule(text, "the client's answer") for text in rules]
            self._remember(rules, chosen.endswith("project"))
        return refused(f'Tool "{call.name}" was canceled by the user.', final=True) if chosen == "cancel" else None

    def _remember(self, rules: list[str], in_project: bool) -> None:
        from emulators.dialects.qwen.spec import STORES
        from emulators.toolkit import config, edits

        home = self.process.home("QWEN_HOME", stores=STORES)
        path = self.chat.settings.project if in_project else f"{home}/settings.json"
        try:
            values = jsontext.loads(files.read(path)) if os.path.exists(path) else {}
            allowed = list(dict.fromkeys([*values.get("permissions", {}).get("allow", []), *rules]))
            edits.write(path, jsontext.dumps(config.merged(values, {"permissions": {"allow": allowed}})))
        except (OSError, ValueError, TypeError, AttributeError):
            self.process.unemulated("adding a rule to settings that cannot be read or written as plain JSON", path)

    def on_message_end(self, message: Message) -> None:
        if message.tools and self._drains:
            params = {"sessionId": self.id, "todoStopGuardWatchQueuedPrompt": True}
            match self.agent.call(DRAIN, params, lambda until, _=None: self.wait(until, DRAIN_SECONDS)):
                case {"error": {"code": code}}:
                    self._drains = code != METHOD_NOT_FOUND
                case {"result": {"messages": [_, *_]} | {"items": [_, *_]}}:
                    self.process.unemulated("messages that join a turn", DRAIN)
                case {**nothing} if not nothing:
                    self._drains = False

    # Updates

    def _say(self, kind: str, text: str, **fields: object) -> None:
        self.agent.update(self.id, kind, content=acp.text_block(text), **fields)

    def _update(self, update: str, id: str, name: str, meta: Json, /, **fields: object) -> None:
        source = {"provenance": "mcp", "serverId": name.split("__")[1]} if name.startswith("mcp__") else {}
        about = {"toolName": name, "provenance": "builtin", **source, **meta}
        self.agent.update(self.id, update, toolCallId=id, **fields, _meta=about)

    def _about(self, name: str, given: Json, named: bool) -> Json:
        """A call's title and the like. With `named`, the title starts with the tool's own."""
        known = name in catalogue.ABOUT and self.chat.rules.enabled(name)
        label, kind = catalogue.ABOUT[name][:2] if known else (name, "other")
        path = given.get("file_path")
        short = os.path.relpath(str(path), self.cwd) if path else ""
        title = f"Writing to {short}" if name == "write_file" and path else str(given.get("command") or short)
        if name.startswith("mcp__") and self.chat.servers and name in self.chat.servers.named():
            label, title = "{2} ({1} MCP Server)".format(*name.split("__", 2)), jsontext.dumps(given)
        places = [{"path": path, "line": given.get("offset")} if named else {"path": path}] if path else []
        title = f"{label}: {title}" if named and title else title or label
        return {"title": title, "content": [], "locations": places, "kind": kind, "rawInput": given}

    def _finish_call(self, id: str, name: str, result: QwenResult, meta: Json) -> None:
        shown, text = result.display, result.content.removeprefix("[Operation Cancelled] Reason: ")
        content = acp.tool_text(text)
        if isinstance(shown, dict) and shown.keys() >= {"filePath", "originalContent", "newContent"}:
            content = acp.tool_diff(shown["filePath"], shown["originalContent"], shown["newContent"])
        status, raw = "failed" if result.is_error else "completed", {} if shown is None else {"rawOutput": shown}
        self._update("tool_call_update", id, name, meta, status=status, content=[content], **raw)

    def refusal_text(self, problem: str, tool: str, headless: str) -> str:
        if problem == "hook":
            self._say(CHUNKS["text"], f"✗ **PreToolUse blocked**: {tool} - {headless}")
        return REFUSALS[problem].format(tool) if problem in REFUSALS else headless

    def submit(self, **fields: str) -> None:
        try:
            if "submitted_prompt" in fields:
                super().submit(prompt=fields["prompt"])
        except StopTurn as stop:
            self._say(CHUNKS["text"], f"✗ **UserPromptSubmit blocked**: {stop}")
            raise

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        self._say(CHUNKS[block.kind], piece)

    def show_call(self, tool: QwenToolRun) -> None:
        about = self._about(tool.call.name, {}, True)
        self._update("tool_call", tool.call.id, tool.call.name, {"phase": "preparing"}, status="pending", **about)

    def show_start(self, tool: QwenToolRun) -> None:
        about = self._about(tool.call.name, tool.call.input, True)
        self._update("tool_call_update", tool.call.id, tool.call.name, {}, status="in_progress", **about)

    def show_result(self, tool: QwenToolRun, result: QwenResult) -> None:
        self._finish_call(tool.call.id, tool.call.name, result, {})

    def on_close(self, message: Message) -> None:
        super().on_close(message)
        usage = _usage(self.chat.store.rows[-1])
        self._say(CHUNKS["text"], "", _meta=usage | {"durationMs": 0})
        self.agent.update(self.id, "usage_update", used=usage["usage"]["inputTokens"], size=catalogue.CONTEXT_WINDOW)

    def on_failure(self, message: Message, failure: Failure) -> None:
        if error := failures.retry(self, message, failure):
            self._error = RpcError(INTERNAL_ERROR, "Internal error", {"details": error[1]})
            if error[0] == 429:
                self._error = RpcError(429, "Rate limit exceeded. Try again later.")

    def on_turn_end(self, turn: Turn) -> None:
        error, self._error = self._error, None
        result: Json = {"stopReason": "cancelled" if turn.outcome == "interrupted" else "end_turn"}
        if turn.outcome == "completed" and all(message.tools for message in turn.messages[:-1]):
            point = {"assistantRecordUuid": self.chat.store.rows[-1]["uuid"], "checkpointUuid": self.ids.uuid4()}
            result["_meta"] = {"qwen.branchPoint": point}
        if error:
            turn.prompt.native.fail(error)
        else:
            turn.prompt.native.reply(result)


def _usage(row: Json) -> Json:
    names = {"input": "prompt", "output": "candidates", "total": "total", "thought": "thoughts", "cachedRead": "cached"}
    return {"usage": {f"{name}Tokens": store.tokens(row)[key] for name, key in names.items()}}
