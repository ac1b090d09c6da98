"""Shows one session to an ACP client: its updates, its queue of prompts, and the answer to each."""

from emulators.dialects.grok.client import GrokClient, TurnEnding
from emulators.dialects.grok.conversation import UPDATE, GrokConversation
from emulators.hints import Json
from emulators.protocols.acp import AcpAgent
from emulators.protocols.acp_view import AcpView
from emulators.protocols.jsonrpc import RpcError
from emulators.toolkit.config import table

#: The counts of the last model message that a prompt's result has, by their names in that message's update.
LAST_COUNTS = {"inputTokens": "input_tokens", "outputTokens": "output_tokens", "reasoningTokens": "reasoning_tokens"}
LOG_LINE = "\x1b[2m{}\x1b[0m \x1b[31mERROR\x1b[0m \x1b[3merror\x1b[0m\x1b[2m=\x1b[0m{}\n"


class GrokAcpClient(GrokClient):
    conversation: GrokConversation

    def __init__(self, agent: AcpAgent, session: str, offers: Json) -> None:
        self.agent, self.session, self.offers, self.view = agent, session, offers, AcpView(agent, session)
        #: The prompts that have no answer yet, and whether the first is running.
        self.prompts: list[Json] = []
        self._running = False
        self._last: Json = {}

    def notify(self, method: str, params: Json) -> None:
        if params.get("update", {}).get("sessionUpdate") == "response_completed":
            usage = params["update"]["usage"]
            self._last = {key: usage[name] for key, name in LAST_COUNTS.items()}
            self._last["inputTokens"] += self._last.setdefault("cachedReadTokens", usage["cache_read_input_tokens"])
        self.agent.send({"method": method, "params": params})

    def replay(self, rows: list[Json]) -> None:
        """A call comes as one update, with all that became of it."""
        calls: dict[str, Json] = {}
        for row in rows:
            params, update = row["params"], row["params"]["update"]
            if "toolCallId" in update:
                call = calls.setdefault(str(update["toolCallId"]), {})
                first = {"_meta": call["_meta"]} if "_meta" in call else {}
                call |= {key: value for key, value in update.items() if value not in ([], "other")} | first
                if "status" not in update:
                    continue
                update = call | {"sessionUpdate": "tool_call"}
            meta = table(params, "_meta") | {"isReplay": True}
            self.agent.send({"method": row.get("method", UPDATE), "params": params | {"update": update, "_meta": meta}})

    def enqueue(self, prompt: Json) -> None:
        with self.agent.wire.lock:
            self.prompts.append(prompt)
            self._show_activity("working")
            self._show_queue()

    def on_turn_start(self, prompt: Json) -> None:
        with self.agent.wire.lock:
            self._running = True
            self._show_queue()

    def on_turn_end(self, end: TurnEnding) -> None:
        with self.agent.wire.lock:
            prompt, self._running = self.prompts.pop(0), False
            if "MidTurnAbort" not in end.cancellation.values():
                self._show_queue()
        ids = {"sessionId": self.session, "promptId": prompt["id"]}
        about = {"stopReason": end.reason, "agentResult": end.error if end.reason == "error" else None}
        about |= {"errorKind": end.data["error_kind"]} if "error_kind" in end.data else {}
        self.notify("_x.ai/session/prompt_complete", ids | about | end.cancellation)
        self._show_activity("idle")
        if end.error:
            self.agent.wire.error(LOG_LINE.format(self.conversation.ids.iso(), end.error_text) * 2)
            prompt["request"].fail(RpcError(**end.rpc_error))
            return
        meta: Json = ids | {"requestId": prompt["id"], "totalTokens": self.conversation.tokens, **self._last}
        meta |= {"modelId": self.conversation.model} | ({"usage": end.usage} if end.usage else {})
        prompt["request"].reply({"stopReason": end.reason, "_meta": meta | end.cancellation})

    def _show_queue(self) -> None:
        entries = [
            {"id": prompt["id"], "version": 0, "kind": "prompt", "text": prompt["text"], "position": position}
            for position, prompt in enumerate(self.prompts[self._running :])
        ]
        queue = {"sessionId": self.session, "entries": entries}
        for prompt in self.prompts[: self._running]:
            queue |= {"runningPromptId": prompt["id"], "runningText": prompt["text"], "runningKind": "prompt"}
        self.notify("_x.ai/queue/changed", queue)

    def _show_activity(self, activity: str) -> None:
        conversation = self.conversation
        if conversation.summary.get("session_kind") == "headless":
            return
        about: Json = {"sessionId": self.session, "title": None, "cwd": conversation.cwd, "isWorktree": False}
        about |= {"modelId": conversation.model, "reasoningEffort": conversation.effort, "activity": activity}
        about |= {"yolo": conversation.always_approves, "resident": True, "origin": {"kind": "local"}}
        about["lastChangeUnixMs"] = conversation.ids.now()
        self.notify("_x.ai/sessions/changed", {"upserted": [about], "removed": []})
