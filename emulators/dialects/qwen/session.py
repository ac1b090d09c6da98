"""What a turn does in every mode. A subclass shows it, and asks the client."""

from __future__ import annotations

import os

from emulators.dialects.qwen import calls, catalogue
from emulators.dialects.qwen.chat import Chat
from emulators.dialects.qwen.spec import SPEC
from emulators.engine.events import Failure, Message, Prompt, StopTurn, Turn
from emulators.engine.process import Process
from emulators.engine.session import AgentSession
from emulators.engine.tools import ToolRun
from emulators.hints import TYPE_CHECKING, Json, Step
from emulators.toolkit.config import project_folders, texts_of

if TYPE_CHECKING:
    from emulators.dialects.qwen.hooks import Hooks, HookVerdict
    from emulators.dialects.qwen.results import QwenResult
    from emulators.dialects.qwen.tools import QwenToolRun

#: How often in a row a Stop hook may block.
MOST_STOP_BLOCKS = 8
EMPTY_REPLY = "Model stream ended with empty response text."


class QwenSession(AgentSession):
    permits_in_order = finishes_in_order = True

    def __init__(self, process: Process, chat: Chat) -> None:
        super().__init__(process, chat.store.id, chat.cwd)
        self.chat = chat
        self.prompts = sum(row["type"] == "user" for row in chat.store.rows)
        self.system = "\n".join(chat.args.all("--system-prompt") + chat.args.all("--append-system-prompt"))
        self.schema = chat.schema
        self.hooks: Hooks | None = None
        self.prompt_number = self.prompts + bool(self.prompts) - (not chat.can_ask)
        #: What qwen adds to a prompt that comes on stdin alone. Hooks and the session's file have it, but no script.
        self.prompt_end = ""
        self._stop_blocks = 0

    # For a mode to override

    def show_call(self, tool: QwenToolRun) -> None: ...

    def show_start(self, tool: QwenToolRun) -> None: ...

    def show_result(self, tool: QwenToolRun, result: QwenResult) -> None: ...

    def show_retry(self, notice: str = "", **about: int) -> None: ...

    def ask(self, tool: QwenToolRun) -> QwenResult | None:
        """Asks the client whether the call may run, and returns the refusal if not."""
        raise NotImplementedError

    def refusal_text(self, problem: str, tool: str, headless: str) -> str:
        """This mode's words for a call that is "disabled", "unknown" or stopped by the "plan" mode."""
        return headless

    def read_text(self, path: str, purpose: str) -> str:
        from emulators.toolkit import edits

        return edits.read(path, "replace" if purpose == "read_file" else "surrogateescape")

    def write_text(self, path: str, content: str, tool: str) -> None:
        from emulators.toolkit import edits

        edits.write(path, content)

    def context_window(self) -> int:
        """For a client or a hook to see."""
        if self.chat.model != SPEC.model:
            self.process.unemulated("the context window of another model than the default", self.chat.model)
        return catalogue.CONTEXT_WINDOW

    # Hooks and servers

    def begin(self) -> list[str]:
        """Runs the SessionStart hooks and starts the MCP servers. Returns those that failed."""
        chat, settings = self.chat, self.chat.settings
        if settings.get("hooks", {}) and not settings.get("disableAllHooks", False):
            from emulators.dialects.qwen.hooks import Hooks

            self.hooks = Hooks(self, chat)
        source = "resume" if chat.store.rows else "startup"
        self.run_hooks("SessionStart", source, source=source, model=chat.model)
        if chat.given_servers or settings.get("mcpServers", {}) or "--mcp-config" in chat.args:
            from emulators.dialects.qwen.mcp import QwenMcpPool

            chat.servers = QwenMcpPool(self.process, chat.cwd, settings, chat.args, chat.given_servers, chat.mode)
            return [name for name, state in chat.servers.states().items() if state != "connected"]
        return []

    def run_hooks(self, event: str, subject: str | None = None, /, **fields: object) -> HookVerdict | None:
        if self.hooks and not event.startswith("Session"):
            fields["prompt_id"] = f"{self.id}########{self.prompt_number}"
        return self.hooks.run(event, subject, fields) if self.hooks else None

    def submit(self, **fields: str) -> None:
        verdict = self.run_hooks("UserPromptSubmit", **fields)
        if verdict and (verdict.blocks or verdict.stops):
            raise StopTurn(verdict.reason)

    # The engine's callbacks

    def steerable(self) -> bool:
        return False

    def context(self) -> str:
        folders = [self.chat.settings.home, *project_folders(self.cwd)]
        texts = texts_of(os.path.join(folder, name) for folder in folders for name in ("QWEN.md", "AGENTS.md"))
        return "\n".join([*texts, *self.added_context])

    def is_call(self, step: Step) -> bool:
        kind = "background" if step.get("background") else step["do"]
        if kind in ("subagent", "skill", "background") or (kind == "ask" and self.chat.can_ask):
            self.process.unemulated(f"the step `{kind}`, which is skipped", "the script")
        return calls.is_call(step, self.schema is not None)

    def closes(self, step: Step) -> bool:
        return step["do"] == "answer" and calls.fits(step["value"], self.schema or {})

    def start_tool(self, step: Step) -> ToolRun:
        from emulators.dialects.qwen.tools import QwenToolRun

        return QwenToolRun(self, step)

    def batches(self, tools: list[ToolRun]) -> list[list[ToolRun]]:
        """Neighbours that only read run at once."""
        from itertools import groupby

        from emulators.dialects.qwen.shell_safety import only_reads

        runs = [(safe, list(run)) for safe, run in groupby(tools, lambda tool: only_reads(tool.call))]
        return [batch for safe, run in runs for batch in ([run] if safe else [[tool] for tool in run])]

    def on_turn_start(self, turn: Turn) -> None:
        chat, text = self.chat, turn.prompt.text
        self.model, self.effort, self._stop_blocks = chat.model, chat.effort, 0
        self.read_only = chat.mode == "plan" or not any(map(chat.rules.enabled, ("edit", "write_file")))
        self.prompt_number += 1
        if text[:1] == "/" and (name := text[:99].split()[0][1:]) in catalogue.COMMANDS + catalogue.SKILLS:
            self.process.unemulated(f"the command /{name}", "a prompt")
        for word in text.split() if "@" in text else ():
            if word.startswith("@") and word[1:] and os.path.exists(os.path.join(self.cwd, word[1:])):
                self.process.unemulated("a file that a prompt names with @", word)

    def on_prompt(self, prompt: Prompt) -> None:
        if prompt.kind == "prompt":
            text = prompt.text + self.prompt_end
            self.submit(prompt=text, submitted_prompt=text)
            self.chat.store.add("user", message={"role": "user", "parts": [{"text": text}]})
        else:
            self.submit(prompt=prompt.text)

    def on_close(self, message: Message) -> None:
        if not (message.text or message.tools) and self.active:
            after_call = len(self.turn.messages) > 1 and self.turn.messages[-2].tools
            for _ in range(8 if after_call or not message.blocks else 0):
                self.show_retry()
            if not (after_call or message.blocks):
                self.turn.failure = Failure("rejected", EMPTY_REPLY)
                self.on_failure(message, self.turn.failure)
                raise StopTurn(EMPTY_REPLY)
        parts: list[Json] = [
            {"text": block.text} | ({"thought": True} if block.kind == "reasoning" else {}) for block in message.blocks
        ]
        made = (tool.call for tool in message.tools)
        parts += [{"functionCall": {"id": call.id, "name": call.name, "args": call.input}} for call in made]
        usage = message.usage
        if usage.total > (0.7 * catalogue.CONTEXT_WINDOW if self.model == SPEC.model else 90_000):
            self.process.unemulated("compaction", "a turn whose usage may fill the context window")
        thoughts = (sum(len(block.text) for block in message.blocks if block.kind == "reasoning") + 3) // 4
        counts = {"prompt": usage.total - usage.output, "candidates": usage.output, "total": usage.total}
        counts |= {"thoughts": min(thoughts, usage.output or thoughts), "cachedContent": usage.cache_read}
        self.chat.store.add(
            "assistant",
            model=self.model,
            message={"role": "model", "parts": parts},
            usageMetadata={f"{name}TokenCount": count for name, count in counts.items()},
            contextWindowSize=catalogue.CONTEXT_WINDOW,
        )

    def on_stop(self, turn: Turn) -> Prompt | None:
        if not (self.hooks and self.chat.settings.gathered("hooks.Stop")) or turn.messages[-1].tools:
            return None
        used, window = turn.messages[-1].usage, self.context_window()
        fields: Json = {"stop_hook_active": self._stop_blocks > 0, "last_assistant_message": turn.messages[-1].text}
        if given := used.total - used.output:
            fields |= {"context_usage": given / window, "context_limit": window, "input_tokens": given}
        verdict = self.run_hooks("Stop", **fields, background_tasks=[], crons=[])
        self._stop_blocks += 1
        goes_on = verdict and (verdict.blocks or verdict.stops) and self._stop_blocks < MOST_STOP_BLOCKS
        return Prompt(verdict.reason, "feedback") if verdict and goes_on else None

    def on_retry(self, message: Message, failure: Failure) -> None:
        if message.opened:
            self.process.unemulated("a retry in the middle of a message", "a `retry` step")

    def on_compact(self, message: Message, summary: str) -> None:
        self.process.unemulated("compaction", "a `compact` step")

    def on_interrupt(self, message: Message | None, output: str) -> None:
        for tool in list(message.unfinished if message else ()):
            from emulators.dialects.qwen.results import cancelled

            tool.finish(cancelled(tool.call, self.cwd, output))
