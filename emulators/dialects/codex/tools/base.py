"""What every tool does with a call: check it, get leave for it, and run it."""

from __future__ import annotations

from emulators.dialects.codex.shapes import Misfit, Struct, check
from emulators.engine.events import Outcome
from emulators.runtime.waiting import Interrupted
from emulators.toolkit.config import git_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.engine.events import Call
    from emulators.types import Json, Step

DECISIONS = ("accept", "acceptForSession", "decline", "cancel")
AMENDMENT = "acceptWithExecpolicyAmendment"


def refused(why: str) -> Outcome:
    return Outcome(why, failed=True, allowed=False)


class Memory:
    """What a thread's tools keep between calls."""

    def __init__(self) -> None:
        #: What the client has allowed for the rest of the session, and the starts of commands that it always allows.
        self.approved: set[object] = set()
        self.prefixes: list[list[str]] = []
        #: Each file that this turn's patches have changed: its content at first, and now.
        self.changed: dict[str, tuple[str | None, str | None]] = {}
        #: Subagents that nobody has waited for yet, each with its step.
        self.children: list[tuple[CodexSession, Step]] = []

    def show_diff(self, session: CodexSession) -> None:
        from emulators.dialects.codex import diffs

        session.tell("turn/diff/updated", diff=diffs.git_diff(self.changed, git_root(session.cwd) or session.cwd))

    def on_turn_end(self, session: CodexSession) -> None:
        if self.changed and session.turn.outcome == "completed":
            self.show_diff(session)
        self.changed, self.children = {}, []


class Tool:
    """One call. `check`, the PreToolUse hooks and `permit` may each end it, with an outcome, before it runs."""

    namespace: str | None = None
    #: Whether the newer models call it themselves, and not from a program.
    direct = False
    arguments = Struct("Arguments")

    def __init__(self, session: CodexSession, call: Call) -> None:
        self.session = session
        self.call = call
        #: The id of the model's item that holds the call.
        self.item_id = f"fc_{session.ids.hex(24)}"
        self.policy = session.policy
        self.memory = session.memory = session.memory or Memory()
        #: Whether it has run in a way that the PostToolUse hooks hear of.
        self.completed = False

    @property
    def hook_names(self) -> tuple[str, ...]:
        """The tool's name for hooks, and the others that their matchers may use."""
        return (self.call.name,)

    @property
    def hook_input(self) -> Json:
        given: Json = self.call.input
        return given

    def hook_fields(self, event: str) -> Json:
        return {"tool_input": self.hook_input}

    def hook_response(self, outcome: Outcome) -> object:
        """As the model is given it."""
        return outcome.native or outcome.output

    def rewrite(self, given: Json) -> Outcome | None:
        """Takes a hook's `updatedInput`."""
        self.call.input = given
        return self.check()

    def check(self) -> Outcome | None:
        try:
            check(self.call.input, self.arguments)
        except Misfit as misfit:
            return Outcome(f"failed to parse function arguments: {misfit}", failed=True)
        return None

    def permit(self) -> Outcome | None:
        return None

    def run(self) -> Outcome:
        raise NotImplementedError

    def pretend(self, output: str, failed: bool) -> Outcome:
        self.completed = not failed
        return Outcome(output, failed=failed)

    def hook_decision(self) -> Outcome | bool:
        """Whether a PermissionRequest hook allows the call in the client's place; a refusal if one denies it."""
        return self.session.hooks.on_permission(self.session, self) if self.session.hooks else False

    def approval(self, method: str, key: object, **params: object) -> str:
        """Asks the client. Returns "accept", "decline", "cancel", or "error" for an answer that is none of them."""
        session = self.session
        try:
            answer = session.ask(method, itemId=self.call.id, startedAtMs=session.ids.now(), **params)
        except Interrupted:
            return "cancel"
        decision = "error" if answer is None else answer.get("decision")
        if isinstance(decision, dict) and isinstance(decision.get(AMENDMENT), dict):
            if isinstance(prefix := decision[AMENDMENT].get("execpolicy_amendment"), list) and prefix:
                self.memory.prefixes.append(prefix)
            decision = "accept"
        elif answer is not None and decision not in DECISIONS:
            session.process.violation(f"the answer to {method} has no valid decision")
            decision = "error"
        elif decision == "acceptForSession":
            self.memory.approved.add(key)
            decision = "accept"
        session.record_hook(
            method, "allow" if decision == "accept" else "deny", "" if decision == "accept" else str(decision)
        )
        if decision == "cancel":
            session.interrupt()
        return str(decision)


class Unknown(Tool):
    def check(self) -> Outcome | None:
        """One whose step gives its `output` stands for a tool that is not emulated."""
        return None if "output" in self.call.step else refused(f"unsupported call: {self.call.name}")
