"""A session's turns, as the updates of grok's agent."""

from __future__ import annotations

import os

from emulators.dialects.grok import calls, client
from emulators.dialects.grok.client import TurnEnding
from emulators.dialects.grok.conversation import UPDATE, GrokConversation
from emulators.dialects.grok.spec import SPEC
from emulators.engine.events import Block, Failure, Message, Prompt, StopTurn, Turn, Usage
from emulators.engine.session import AgentSession
from emulators.engine.tools import ToolRun, load
from emulators.hints import TYPE_CHECKING, Json, Step
from emulators.runtime import waiting

if TYPE_CHECKING:
    from emulators.dialects.grok.hooks import GrokHookResult, GrokHooks

CHUNKS = {"text": "agent_message_chunk", "reasoning": "agent_thought_chunk"}
TOOL_RUNS = {
    calls.SHELL: "shell.GrokShellRun",
    "read_file": "files.GrokReadRun",
    "write": "files.GrokWriteRun",
    "search_replace": "files.GrokEditRun",
    "todo_write": "others.GrokTodoRun",
    "ask_user_question": "others.GrokQuestionRun",
    "use_tool": "others.GrokServerRun",
}
MOST_CONTINUATIONS = 8
DEFAULT_RETRIES = 15


class GrokSession(AgentSession):
    """A prompt's `native` has its `id` and its content `blocks`."""

    permits_in_order = True

    def __init__(self, conversation: GrokConversation) -> None:
        super().__init__(conversation.process, conversation.id, conversation.cwd)
        self.conversation = conversation
        self.prompts = conversation.prompts
        self.read_only = not {"write", "search_replace"} & set(conversation.tools)
        self.max_turns: int | None = None
        self._hooks: GrokHooks | None = None
        if files := conversation.hook_files:
            self._hooks = load(__package__, "hooks.GrokHooks")(conversation, self, files)
        self._chunks = self._retries = self._continuations = 0
        self._meta: Json = {}

    def open(self, *, resumed: bool, forked_from: str | None = None, servers: dict[str, Json] | None = None) -> None:
        conversation = self.conversation
        conversation.save()
        self.announce(resumed=resumed, forked_from=forked_from)
        if configs := conversation.settings.servers() | (servers or {}):
            conversation.servers = load(__package__, "mcp.GrokMcpPool")(conversation, configs)
        else:
            none = {"sessionId": self.id, "mcpToolCount": 0, "elapsedMs": 0}
            conversation.client.notify("_x.ai/mcp_initialized", none)
        conversation.show_commands()
        conversation.show_commands()  # grok sends the list twice
        if self.resumed:
            conversation.kept_notice("background_tasks", {"tasks": []})
        source = "load" if self.resumed else "new"
        self.hook("SessionStart", {"source": source}, source)

    def close(self) -> None:
        self.hook("SessionEnd", {"reason": "shutdown"}, "shutdown")
        self.hook("Stop", {"reason": "shutdown", "stopHookActive": False})
        if self.conversation.servers:
            self.conversation.servers.close()

    def hook(self, event: str, fields: Json, subject: str | None = None) -> list[GrokHookResult]:
        wait = self.wait if self.active and not self.interrupted else waiting.wait
        return self._hooks.run(event, fields, subject, wait) if self._hooks else []

    def steerable(self) -> bool:
        return False

    def context(self) -> str:
        return "\n".join([*self.conversation.settings.instructions(), *self.added_context])

    def schema_error(self, schema: Json) -> str | None:
        from emulators.protocols.service_schemas import strict_error

        return strict_error(schema, "structured_output")

    def is_call(self, step: Step) -> bool:
        if step["do"] == "subagent" or step.get("background"):
            self.process.unemulated("a subagent or a task in the background", "the script")
        return SPEC.has_tool_for(step)

    def batches(self, tools: list[ToolRun]) -> list[list[ToolRun]]:
        """Calls run at once, unless two name the same file."""
        paths = [str(tool.call.input.get(key) or "") for tool in tools for key in ("file_path", "target_file")]
        named = [os.path.normpath(os.path.join(self.cwd, path)) for path in paths if path]
        return [tools] if len(set(named)) == len(named) else [[tool] for tool in tools]

    def start_tool(self, step: Step) -> ToolRun:
        name, given = calls.native(calls.as_read(step, self.conversation.skills) if step["do"] == "skill" else step, "")
        kind = TOOL_RUNS.get(name) if name in self.conversation.tools else None
        tool: ToolRun = load(f"{__package__}.tools", kind or "base.GrokToolRun")(self, name, given, step)
        return tool

    def on_turn_start(self, turn: Turn) -> None:
        conversation = self.conversation
        conversation.turn = {"promptId": turn.prompt.native["id"], "turnStartMs": self.ids.now()}
        conversation.ending, conversation.changed, self._continuations = None, [], 0
        self.model, self.effort = conversation.model, conversation.effort
        conversation.client.on_turn_start(turn.prompt.native)

    def on_prompt(self, prompt: Prompt) -> None:
        conversation = self.conversation
        if prompt.kind != "prompt":
            return
        word = prompt.text[:80].partition(" ")[0]
        if word[:1] == "/" and word[1:] in conversation.commands:
            self.process.unemulated(f"slash command {word}", "the prompt")
        for result in self.hook("UserPromptSubmit", {"promptId": prompt.native["id"], "prompt": prompt.text}):
            if result.blocks:
                name, reason = result.name, result.reason
                message = f"⚠ Prompt blocked by {result.source}: {reason}"
                conversation.kept_notice("hook_annotation", {"message": message})
                about = {"reason": reason, "hook_name": name}
                conversation.ending = client.cancelled("HookDenied", "unknown", "unknown", f"{name}: {reason}", about)
                raise StopTurn(reason)
        conversation.add_prompt(prompt.text, prompt.native["blocks"])
        self.added_context += [block.get("resource", {}).get("text", "") for block in prompt.native["blocks"]]
        if conversation.servers:
            conversation.servers.wait_until_settled(self.wait)

    def on_open(self, message: Message) -> None:
        self.conversation.turn["streamStartMs"], self._chunks = self.ids.now(), 0

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        self._chunks += 1
        self._meta = self.conversation.meta(CHUNKS[block.kind], chunkId=self._chunks)
        self.conversation.send(UPDATE, _chunk(block, piece), self._meta)

    def on_block_end(self, message: Message, block: Block) -> None:
        if block.text:
            self.conversation.keep(UPDATE, _chunk(block, block.text), self._meta)

    def on_close(self, message: Message) -> None:
        if message.text.strip() or message.tools:
            self._complete(message)
        elif self.active and not message.compacts:
            self.record({"event": "warning", "message": "grok fails a turn that ends without a text: add a `say`"})
            why = "reasoning_only" if message.blocks and not message.text else "no_visible_content"
            self._fail(*load(__package__, "failures.failed")(f"empty response from model ({why})", "empty_response"))

    def _complete(self, message: Message) -> None:
        self._retries, self.conversation.tokens, usage = 0, message.usage.total, message.usage
        self.conversation.turn.setdefault("streamStartMs", self.ids.now())
        self.conversation.show_commands()
        tokens = {"input_tokens": usage.input + usage.cache_write, "output_tokens": usage.output}
        tokens |= {"cache_read_input_tokens": usage.cache_read, "cache_creation_input_tokens": 0, "reasoning_tokens": 0}
        self.conversation.notice("response_completed", usage=tokens)

    def on_message_end(self, message: Message) -> None:
        conversation = self.conversation
        if message.tools and not conversation.ending and self._responses() >= (self.max_turns or float("inf")):
            conversation.ending = client.cancelled("max_turns_reached", "max_turns", "runtime")
        if message.tools and conversation.ending:
            raise StopTurn(conversation.ending.cancellation["cancellationCategory"])

    def on_compact(self, message: Message, summary: str) -> None:
        self.process.unemulated("compaction", "the script")

    def on_retry(self, message: Message, failure: Failure) -> None:
        end, state = self._ending(message, failure)
        self._retries += 1
        most = os.environ.get("GROK_MAX_RETRIES", "")
        fields = {"attempt": self._retries, "max_retries": int(most) if most.isdecimal() else DEFAULT_RETRIES}
        about = {"reason": end.error, "error_type": state.get("error_type", "rate_limited")}
        self.conversation.kept_notice("retry_state", {"type": "retrying", **fields, **about})

    def on_failure(self, message: Message, failure: Failure) -> None:
        if failure.kind != "refusal":
            return self._fail(*self._ending(message, failure))
        end = self.conversation.ending = TurnEnding("refusal")
        end.hook, message.closed = ("StopFailure", {"error": "invalid_request"}), True
        if not message.text:
            block = Block("text", "The model refused to answer (content filter).", 0, True)
            self.on_open(message)
            self._meta = self.conversation.meta(CHUNKS["text"])
            self.conversation.send(UPDATE, _chunk(block, block.text), self._meta)
            self.on_block_end(message, block)
        self._complete(message)
        return self._report(end)

    def _ending(self, message: Message, failure: Failure) -> tuple[TurnEnding, Json]:
        from emulators.dialects.grok import failures

        return failures.ending(failure, self.model, self.conversation.models, message.opened)

    def _fail(self, end: TurnEnding, state: Json) -> None:
        self.conversation.ending = end
        self.conversation.kept_notice("retry_state", state)
        fields = {"notificationType": "agent_error", "message": end.error, "level": "error"}
        self.hook("Notification", fields, "agent_error")
        self._report(end)

    def on_stop(self, turn: Turn) -> Prompt | None:
        conversation = self.conversation
        if conversation.ending:
            return None
        fields = {"promptId": conversation.turn["promptId"], "reason": "end_turn"}
        fields |= {"stopHookActive": self._continuations > 0, "lastAssistantMessage": turn.last_text}
        gated = self._continuations < MOST_CONTINUATIONS
        results = self.hook("Stop", fields | {"backgroundTasks": [], "sessionCrons": []}) if gated else []
        feedback = [text for result in results for text in (result.blocks and result.reason, result.context) if text]
        if feedback and not any(result.output.get("continue") is False for result in results):
            self._continuations += 1
            for result in (result for result in results if result.blocks):
                message = f"↩ Stop blocked by hook `{result.name}`, continuing: {result.reason}"
                conversation.kept_notice("hook_annotation", {"message": message})
            return Prompt("Stop hook feedback:\n" + "".join(f"- {text}\n" for text in feedback), "feedback")
        todos = list(conversation.todos.values())
        entries = [item | {"status": "completed"} if item["status"] == "in_progress" else item for item in todos]
        if entries != todos:  # only in what it shows
            conversation.send(UPDATE, {"sessionUpdate": "plan", "entries": entries})
        for path in dict.fromkeys(conversation.changed):  # grok keeps a copy of each, for a rewind
            assert conversation.client.view
            conversation.client.view.agent.call("fs/read_text_file", {"sessionId": self.id, "path": path}, self.wait)
        return None

    def on_interrupt(self, message: Message | None, output: str) -> None:
        self.conversation.ending = client.cancelled("MidTurnAbort", "user_interrupt", "user")

    def _report(self, end: TurnEnding) -> None:
        if end.hook:
            (event, fields), end.hook = end.hook, None
            said = {"lastAssistantMessage": self.turn.last_text} if self.turn.last_text and "reason" in fields else {}
            subject = fields.get("error") or fields["reason"]
            self.hook(event, {"promptId": self.conversation.turn["promptId"], **fields, **said}, subject)

    def _responses(self) -> int:
        answered = (one for one in self.turn.messages if one.closed)
        return sum(bool(one.tools or one.text.strip() or self.turn.failure) for one in answered)

    def on_turn_end(self, turn: Turn) -> None:
        conversation = self.conversation
        end = conversation.ending or TurnEnding()
        self._report(end)
        end.elapsed = self.ids.now() - conversation.turn["turnStartMs"]
        fields: Json = {"prompt_id": conversation.turn["promptId"], "stop_reason": end.reason}
        if end.reason == "error":
            fields |= {"agent_result": end.error} | {key: end.data[key] for key in end.data.keys() & {"error_kind"}}
        if responses := self._responses():
            tokens = _tokens(turn.usage) | {"modelCalls": responses, "apiDurationMs": end.elapsed}
            end.usage = fields["usage"] = tokens | {"modelUsage": {self.model: tokens}, "numTurns": responses}
        conversation.kept_notice("turn_completed", fields | {"elapsed_ms": end.elapsed}, end.cancellation)
        conversation.save()
        conversation.client.on_turn_end(end)


def _chunk(block: Block, text: str) -> Json:
    return {"sessionUpdate": CHUNKS[block.kind], "content": {"type": "text", "text": text}}


def _tokens(usage: Usage) -> Json:
    tokens = {"inputTokens": usage.total - usage.output, "outputTokens": usage.output, "totalTokens": usage.total}
    return tokens | {"cachedReadTokens": usage.cache_read, "cacheCreationTokens": 0, "reasoningTokens": 0}
