"""A loaded thread's state. Each change goes to its rollout, and to the client, which decides how to show it."""

import os
from _thread import allocate_lock

from emulators.dialects.codex import frames, items, models
from emulators.dialects.codex.client import CodexClient
from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.permissions import CodexPermissions
from emulators.dialects.codex.store import Rollout
from emulators.hints import TYPE_CHECKING, Callable, Json, Wait
from emulators.runtime.waiting import Interrupted, wake

if TYPE_CHECKING:
    from emulators.dialects.codex.instructions import InstructionFiles


class ThreadSettings:
    """What a thread runs with: its configuration, and the choices that requests may change."""

    #: Stands for what the model is told of the default mode, where the client names that mode.
    default_instructions: str | None = None

    def __init__(
        self, config: CodexConfig, cwd: str, catalogue: dict[str, models.CodexModel], policy: CodexPermissions
    ) -> None:
        self.config = config
        self.cwd = cwd
        self.policy = policy
        self.provider: str = config.get("model_provider", "openai")
        self.model: str = config.get("model") or next(iter(catalogue))
        #: None leaves it to the model.
        self.effort: str | None = config.get("model_reasoning_effort")
        self.tier: str | None = config.get("service_tier")
        self.mode = "default"
        self.dynamic_tools: list[Json] = []
        self._catalogue = catalogue
        self.update({})

    @property
    def collaboration_mode(self) -> Json:
        instructions = "Plan, and change nothing." if self.mode == "plan" else self.default_instructions
        chosen = {"model": self.model, "reasoning_effort": self.effort, "developer_instructions": instructions}
        return {"mode": self.mode, "settings": chosen}

    def update(self, params: Json) -> bool:
        """Takes the settings that a request names, which stay for later turns. Returns whether any has changed."""
        policy, before = self.policy, (vars(self).copy(), vars(self.policy).copy())
        if mode := params.get("collaborationMode"):
            self.mode = mode["mode"]
            params = params | {"model": mode["settings"]["model"], "effort": mode["settings"].get("reasoning_effort")}
        self.model = params.get("model") or self.model
        self.effort = params.get("effort") or self.effort
        self.tier = params.get("serviceTier") or self.tier
        self.cwd = os.path.abspath(params["cwd"]) if params.get("cwd") else self.cwd
        policy.approval = params.get("approvalPolicy") or policy.approval
        policy.reviewer = params.get("approvalsReviewer") or policy.reviewer
        if params.get("sandboxPolicy"):
            policy.set_sandbox(params["sandboxPolicy"])
        elif params.get("permissions") not in (None, "", policy.profile):
            policy.set_profile(params["permissions"], self.config, self.cwd)
        info = self.model_info = self._catalogue.get(self.model, models.FALLBACK)
        window = min(self.config.get("model_context_window", info.window), info.max_window)
        self.context_window: int = window * models.USABLE // 100
        return (vars(self), vars(policy)) != before


class CodexThread:
    shows_rate_limits = True

    def __init__(
        self, client: CodexClient, rollout: Rollout, settings: ThreadSettings, parent: "CodexThread | None" = None
    ) -> None:
        self.client = client
        self.rollout = rollout
        self.settings = settings
        self.parent = parent
        self.ids = client.process.ids
        self.id: str = rollout.meta["id"]
        self.root_id: str = parent.root_id if parent else self.id
        if "agent_nickname" in rollout.meta and parent:
            client.subthreads[self.id] = self
        #: How this process opened it, in the words of the SessionStart hook.
        self.origin = "startup"
        self.status = frames.IDLE
        #: The latest turn and token usage, as the app server shows them.
        self.turn = frames.turn("")
        self.usage: Json | None = None
        #: What started the turn, if not the app server's client.
        self.trigger: str | None = None
        #: What the client has said of that, as the rollout has it.
        self.attribution: Json = {}
        self.first_turn_id: str | None = None
        #: The turns that this process has started.
        self.turn_ids: set[str] = set()
        #: During a review, the turn that was shown as started. An interrupt has to name it.
        self.reviewer_turn_id = ""
        self.user_messages: list[str] = []
        #: Of the model's items, those that a compaction or `when.context` needs.
        self.history: list[Json] = []
        self._skill_reads: set[str] = set()
        self.instructions: InstructionFiles | None = None
        #: The flag of each request that the client has yet to answer.
        self.flags: list[str] = []
        self._flag_lock = allocate_lock()
        self._item_starts: dict[str, int] = {}

    def notify(self, method: str, **params: object) -> None:
        self.client.notify(method, {"threadId": self.id, **params})

    def notify_in_turn(self, method: str, **params: object) -> None:
        self.client.notify(method, {"threadId": self.id, "turnId": self.turn["id"], **params})

    def warn(self, message: str) -> None:
        self.notify("warning", message=message)

    def add_to_history(self, item: Json) -> None:
        self.rollout.add("response_item", item)
        if "SKILL.md" in item.get("arguments", ""):
            self._skill_reads.add(item["call_id"])
        if "role" in item or item["call_id"] in self._skill_reads:
            self.history.append(item)

    def add_context(self, role: str, text: str) -> None:
        """Gives the model a text that is no prompt."""
        self.add_to_history(frames.message(self.ids.uuid7(), role, text))

    def give_instructions(self) -> None:
        """Gives the model the instruction files, unless it has them as they are."""
        text = self.instructions and self.instructions.text
        if text and not any(part.get("text") == text for item in self.history for part in item.get("content") or ()):
            self.add_context("user", text)

    def record_use(self, key: str) -> None:
        """Journals what is not emulated of a setting that gets its notice only once it would act."""
        from emulators.dialects.codex import settings_check

        settings_check.record_use(self.client.process, self.settings.config, key)

    def set_status(self, status: Json) -> None:
        self.status = status
        self.notify("thread/status/changed", status=status)

    def ask(self, method: str, params: Json, wait: Wait, flag: str | None = "waitingOnApproval") -> Json | None:
        """Sends a request to the client. While it waits, the thread's status has the `flag`."""
        self._set_flags(flag, self.flags.append)
        try:
            answer = self.client.ask(method, {"threadId": self.id, "turnId": self.turn["id"], **params}, wait)
        except Interrupted:
            if flag:
                self.flags.remove(flag)
            raise
        self._set_flags(flag, self.flags.remove)
        return answer

    def _set_flags(self, flag: str | None, change: Callable[[str], None]) -> None:
        """Several calls may wait at once. The status is shown only when it changes."""
        if flag:
            with self._flag_lock:
                change(flag)
                if (status := frames.active(*sorted(set(self.flags)))) != self.status:
                    self.set_status(status)
            wake()

    def new_turn(self) -> Json:
        """Gives the next turn its id, which the client learns before the turn starts."""
        if self.settings.model not in self.client.models:
            self.warn(
                f"Model metadata for `{self.settings.model}` not found. Defaulting to fallback metadata; "
                "this can degrade performance and cause issues."
            )
        self.attribution = {}
        self.turn = frames.turn(self.ids.uuid7(), self.parent.turn["rootTurnId"] if self.parent else None)
        self.turn_ids.add(self.turn["id"])
        return self.turn

    def fail_turn(self, error: Json) -> None:
        self.turn |= {"status": "failed", "error": error}
        self.set_status({"type": "systemError"})
        self.notify_in_turn("error", error=error, willRetry=False)

    def is_started(self, item: Json) -> bool:
        return item["id"] in self._item_starts

    def start_item(self, item: Json, turn_id: str = "") -> None:
        """Shows an item, given in the rollout's format, as started. Does nothing if it is started already."""
        if item["id"] not in self._item_starts:
            now = self._item_starts[item["id"]] = self.ids.now()
            shown = items.shown(item) | {"startedAtMs": now, "completedAtMs": None}
            self.notify("item/started", turnId=turn_id or self.turn["id"], item=shown, startedAtMs=now)

    def complete_item(self, item: Json, turn_id: str = "") -> Json:
        """Stores the item and shows it as completed, after starting it if need be. Returns what was shown.

        Work in the background names the turn that it began in.
        """
        turn_id = turn_id or self.turn["id"]
        self.start_item(item, turn_id)
        start, now = self._item_starts.pop(item["id"]), self.ids.now()
        row = {"type": "item_completed", "thread_id": self.id, "turn_id": turn_id, "item": item}
        self.rollout.add("event_msg", row | {"started_at_ms": start, "completed_at_ms": now})
        shown = items.shown(item) | {"startedAtMs": start, "completedAtMs": now}
        self.notify("item/completed", turnId=turn_id, item=shown, contentTokenCount=None, completedAtMs=now)
        return shown
