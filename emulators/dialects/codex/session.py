"""A codex thread: the engine's events as the app server's notifications, and as rows of the rollout."""

from __future__ import annotations

import os

from emulators.dialects.codex import frames, models, records
from emulators.dialects.codex.meter import Meter
from emulators.dialects.codex.permissions import Policy
from emulators.engine.events import Call, Prompt, Stop
from emulators.engine.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.codex.client import Client
    from emulators.dialects.codex.goals import Goal
    from emulators.dialects.codex.hooks import Hooks
    from emulators.dialects.codex.servers import Servers
    from emulators.dialects.codex.store import Store
    from emulators.dialects.codex.tools.base import Memory, Tool
    from emulators.engine.events import Block, Failure, Message, Outcome, Turn
    from emulators.types import Json, PromptKind, Step

#: With more threads loaded than this, an idle one keeps no file open.
MANY_THREADS = 64


def prompt_of(content: list[Json], client_id: str | None = None, kind: PromptKind = "prompt") -> Prompt:
    """A client's input. One with nothing in it makes the model go on, and takes no entry."""
    content = [frames.user_input(part) for part in content]
    text = "\n".join([part["text"] for part in content if part["type"] == "text"])
    return Prompt(text, kind if content else "nudge", {"content": content, "client_id": client_id})


class CodexSession(Session):
    steering_cuts = True
    parent: CodexSession | None

    def __init__(self, client: Client, store: Store, config: Json, cwd: str, parent: Session | None = None) -> None:
        super().__init__(client.process, store.meta["id"], cwd, parent)
        self.client = client
        self.store = store
        self.config = config
        self.policy = Policy(config, cwd)
        self.model = config.get("model") or next(iter(client.models))
        self.chosen_effort: str | None = config.get("model_reasoning_effort")
        self.tier: str | None = config.get("service_tier")
        self.mode = "default"
        #: How this process came by the thread, in the words of the SessionStart hook.
        self.origin = "startup"
        self.status = frames.IDLE
        self.shown_turn = frames.turn("")
        self.meter = Meter(self)
        self.first_turn: str | None = None
        #: Called as the turn ends: each answers a request to interrupt it.
        self.interrupters: list[Callable[[], object]] = []
        #: The ids of the requests to the client that an interrupt has overtaken.
        self.withdrawn: list[int] = []
        self.client_tools: list[Json] = []
        # Each of these is loaded only for a thread that uses it.
        self.goal: Goal | None = None
        self.hooks: Hooks | None = None
        self.servers: Servers | None = None
        self.memory: Memory | None = None
        self._tool: Tool
        self._block: Json = {}
        self._answer: Json | None = None
        self._error: Json | None = None
        self._retries = 0
        self._began = 0
        self._context: Json | None = None

    # Settings

    @property
    def known_model(self) -> models.Model:
        return self.client.models.get(self.model, models.FALLBACK)

    @property
    def root_id(self) -> str:
        """That of the thread at the top of its family."""
        return self.parent.root_id if self.parent else self.id

    @property
    def trigger(self) -> str | None:
        """What started the turn, if not the app server's client."""
        return "goal" if self.turn.prompt.kind == "goal" else None if self.client.interactive else "exec"

    def configure(self, params: Json) -> bool:
        """Takes the settings that a request names, which stay for later turns. Returns whether any has changed."""
        policy, before = self.policy, self._chosen()
        if mode := params.get("collaborationMode"):
            self.mode = mode["mode"]
            params = params | {"model": mode["settings"]["model"], "effort": mode["settings"].get("reasoning_effort")}
        self.model = params.get("model") or self.model
        self.chosen_effort = params.get("effort") or self.chosen_effort
        self.tier = params.get("serviceTier") or self.tier
        self.cwd = os.path.abspath(params["cwd"]) if params.get("cwd") else self.cwd
        policy.approval = params.get("approvalPolicy") or policy.approval
        policy.reviewer = params.get("approvalsReviewer") or policy.reviewer
        if params.get("sandboxPolicy"):
            policy.set_sandbox(params["sandboxPolicy"])
        self.effort = self.chosen_effort or self.known_model.effort
        self.read_only = policy.mode == "read-only"
        if changed := self._chosen() != before:
            self._context = None
        return changed

    def _chosen(self) -> tuple[object, ...]:
        return self.model, self.chosen_effort, self.tier, self.cwd, self.mode, *vars(self.policy).values()

    def store_settings(self) -> None:
        applied = {"thread_id": self.id, "thread_settings": records.thread_settings(self)}
        self.store.add("event_msg", {"type": "thread_settings_applied", **applied})

    # Telling the client

    def notify(self, method: str, **params: object) -> None:
        self.client.notify(method, {"threadId": self.id, **params})

    def tell(self, method: str, **params: object) -> None:
        """Notifies of something within the turn."""
        self.client.notify(method, {"threadId": self.id, "turnId": self.shown_turn["id"], **params})

    def warn(self, message: str) -> None:
        self.notify("warning", message=message)

    def set_status(self, status: Json) -> None:
        self.status = status
        self.notify("thread/status/changed", status=status)

    def ask(self, method: str, flag: str | None = "waitingOnApproval", /, **params: object) -> Json | None:
        """Puts a request to the client, with the thread's status showing the wait."""
        if flag:
            self.set_status(frames.active(flag))
        answer = self.client.ask(self, method, {"threadId": self.id, "turnId": self.shown_turn["id"], **params})
        if flag:
            self.set_status(frames.active())
        return answer

    def open_item(self, item: Json) -> Json:
        now = item["startedAtMs"] = self.ids.now()
        item["completedAtMs"] = None
        self.tell("item/started", item=item, startedAtMs=now)
        return item

    def close_item(self, item: Json, stored: Json) -> None:
        """`stored` is the item as the rollout has it."""
        now = item["completedAtMs"] = self.ids.now()
        where = {"thread_id": self.id, "turn_id": self.shown_turn["id"]}
        times = {"started_at_ms": item["startedAtMs"], "completed_at_ms": now}
        self.store.add("event_msg", {"type": "item_completed", **where, "item": stored, **times})
        self.tell("item/completed", item=item, contentTokenCount=None, completedAtMs=now)

    # Turns

    def new_turn(self) -> Json:
        """Gives the coming turn its id, which the client learns before it starts."""
        if self.model not in self.client.models:
            self.warn(
                f"Model metadata for `{self.model}` not found. Defaulting to fallback metadata; "
                "this can degrade performance and cause issues."
            )
        self.shown_turn = frames.turn(self.ids.uuid7(), self.parent.shown_turn["rootTurnId"] if self.parent else None)
        return self.shown_turn

    def steerable(self) -> bool:
        return self.client.interactive and super().steerable()

    def on_turn_start(self, turn: Turn) -> None:
        shown, self._began = self.shown_turn, self.ids.now()
        self._answer = self._error = None
        shown["startedAt"] = self.store.updated = self._began // 1000
        self.first_turn = self.first_turn or shown["id"]
        stored, context = self._context, self._context or records.turn_context(self)
        self.store.add("event_msg", records.task_started(self))
        self.store.add("turn_context", {"turn_id": shown["id"], "root_turn_id": shown["rootTurnId"], **context})
        if not stored:
            self._context = context
            self.store_settings()
        self.set_status(frames.active())
        self.notify("turn/started", turn=shown)
        if self.goal:
            self.goal.on_turn_start()
        if self.servers:
            self.servers.await_start(self)
        self.meter.begin_turn(compact=turn.prompt.kind == "compact")
        if turn.prompt.kind == "compact":
            raise Stop("compacted")
        if self.hooks:
            self.hooks.on_turn_start(self)

    def on_prompt(self, prompt: Prompt) -> None:
        if prompt.kind == "nudge":
            return
        given = prompt.native or {}
        if self.hooks and "content" in given:
            self.hooks.on_prompt(self, prompt)
        id = self.ids.uuid7()
        self.store.add("response_item", records.said(f"msg_{id}", prompt.text))
        if "content" in given:
            self.store.preview = self.store.preview or prompt.text
            item = self.open_item(frames.user_message(id, given["content"], given["client_id"]))
            named = {"client_id": given["client_id"]} if given["client_id"] else {}
            self.close_item(item, {"type": "UserMessage", "id": id, **named, "content": given["content"]})
        elif "fragments" in given:
            fed = {"id": f"msg_{id}", "fragments": given["fragments"]}
            self.close_item(self.open_item({"type": "hookPrompt", **fed}), {"type": "HookPrompt", **fed})
        self.store.flush()

    def accept_prompt(self, prompt: Prompt) -> None:
        super().accept_prompt(prompt)
        if self.goal and prompt.kind == "goal":
            self.goal.on_heard()

    def on_block_start(self, message: Message, block: Block) -> None:
        if block.kind == "text":
            phase = "final_answer" if block.final else "commentary"
            self._block = self.open_item(frames.agent_message(f"msg_{self.ids.hex(24)}", "", phase))
        else:
            item = {"type": "reasoning", "id": f"rs_{self.ids.hex(24)}", "summary": [], "content": []}
            self._block = self.open_item(item)
            self.tell("item/reasoning/summaryPartAdded", itemId=item["id"], summaryIndex=0)

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        if block.kind == "text":
            self.tell("item/agentMessage/delta", itemId=self._block["id"], delta=piece)
        else:
            self.tell("item/reasoning/summaryTextDelta", itemId=self._block["id"], delta=piece, summaryIndex=0)

    def on_block_end(self, message: Message, block: Block) -> None:
        item = self._block
        if block.kind == "text":
            item["text"], self._answer = block.text, item
        else:
            item["summary"] = [block.text]
        stored, response = records.spoken(item)
        self.close_item(item, stored)
        self.store.add("response_item", response)

    def on_close(self, message: Message) -> None:
        if not message.steered:
            self.meter.record(frames.tokens(message.usage))

    def on_message_end(self, message: Message) -> None:
        self._retries = 0
        # Steering cuts the response off before the service has told its usage.
        self.meter.report(None if message.steered else frames.tokens(message.usage))
        if self.goal and not message.steered:
            self.goal.spend(message.usage)
        if message.call or not self.active:
            self.store.flush()

    def on_stop(self, turn: Turn) -> Prompt | None:
        return self.hooks.on_stop(self, turn) if self.hooks and not self.steering else None

    def on_retry(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.codex import failures

        self._retries += 1
        if message.opened:
            self.meter.report()
        self.tell("error", error=failures.notice(self, failure, message.opened, self._retries), willRetry=True)

    def on_failure(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.codex import failures

        self._retries = 0
        if message.opened or failure.kind == "context_length":
            self.meter.report()
        if failure.kind == "context_length":
            self.meter.overflow()
        if self.goal:
            self.goal.settle("blocked")
        self.fail(failures.error(self, failure, message.opened))

    def fail(self, error: Json) -> None:
        self._error = error
        self.set_status({"type": "systemError"})
        self.tell("error", error=error, willRetry=False)

    def on_interrupt(self, message: Message | None, output: str) -> None:
        if message and message.requested and not message.outcome and (message.call or not message.closed):
            if message.call:
                self.store.add("response_item", records.returned(self.ids.uuid7(), message.call, "aborted by user"))
            self.meter.report(frames.tokens(message.usage) if message.call else None)

    def on_turn_end(self, turn: Turn) -> None:
        shown, now = self.shown_turn, self.ids.now()
        status = "failed" if self._error else "interrupted" if turn.outcome == "interrupted" else "completed"
        shown |= {"status": status, "error": self._error, "completedAt": now // 1000, "durationMs": now - self._began}
        if status == "completed" and self._answer:
            shown |= {"items": [self._answer], "itemsView": "summary"}
        self.steering.clear()
        if self.memory:
            self.memory.on_turn_end(self)
        if self.goal and status == "completed":
            self.goal.settle("active")
        self.store.add("event_msg", records.task_ended(shown))
        self.store.flush()
        if len(self.client.threads) > MANY_THREADS or self.parent:
            self.store.close()
        while self.interrupters:
            self.interrupters.pop(0)()
        if self.client.experimental and shown["items"] and not self.parent:
            self.notify("thread/readState/changed", readState=frames.read_state(self.first_turn, shown["id"]))
        if not self._error:
            self.set_status(frames.IDLE)
        self.notify("turn/completed", turn=shown)
        while self.withdrawn:
            self.notify("serverRequest/resolved", requestId=self.withdrawn.pop())
        if self.goal and status == "completed":
            self.goal.pursue()

    # Tools

    def call_for(self, step: Step) -> Call:
        from emulators.dialects.codex import calls, tools

        call = Call(f"call_{self.ids.hex(24)}", *calls.native(step, self.cwd), step)
        self._tool = tools.for_call(self, call)
        if self.known_model.agents and not self._tool.direct:
            call.id = f"exec-{self.ids.uuid4()}"
        return call

    def on_call(self, message: Message, call: Call) -> None:
        self.store.add("response_item", records.called(self._tool.item_id, call, self._tool.namespace))
        self.store.flush()

    def permit(self, call: Call) -> Outcome | None:
        tool = self._tool
        return tool.check() or (self.hooks and self.hooks.before_tool(self, tool)) or tool.permit()

    def execute(self, call: Call) -> Outcome:
        return self._tool.run()

    def pretend(self, call: Call, output: str, failed: bool) -> Outcome:
        return self._tool.pretend(output, failed)

    def on_result(self, call: Call, outcome: Outcome) -> None:
        if self.hooks and self._tool.completed:
            self.hooks.after_tool(self, self._tool, outcome)
        self.store.add("response_item", records.returned(self.ids.uuid7(), call, outcome.native or outcome.output))
