"""One hook while it runs, which is all that the function for its type is given."""

from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.hooks import output
from emulators.dialects.claude.hooks.results import HookAnswer
from emulators.dialects.claude.hooks.sources import ConfiguredHook
from emulators.engine.session import AgentSession
from emulators.hints import Callable, Json, Wait
from emulators.runtime import waiting

#: The time limits of hooks that give none, by event and else by type.
SECONDS = {"SessionEnd": 1.5, "UserPromptSubmit": 30, "MessageDisplay": 10, "prompt": 30, "agent": 60}
DEFAULT_SECONDS = 600


class RunningHook:
    def __init__(self, app: ClaudeApp, session: AgentSession, hook: ConfiguredHook, payload: Json, wait: Wait) -> None:
        self.app, self.session, self.hook, self.handler, self.payload = app, session, hook, hook.handler, payload
        self.event: str = payload["hook_event_name"]
        #: Its place among the hooks of its event, and whether all of those are callbacks.
        self.index = 0
        self.only_callbacks = False
        #: The fields that name it in frames. Empty if the client is not shown it.
        self.notice: Json = {}
        #: Whether it is under way, so that the next hook may start; and whether the event has stopped waiting for it.
        self.started = self.in_background = False
        #: Set once it has ended.
        self.answer: HookAnswer | None = None
        self._wait = wait

    @property
    def seconds(self) -> float:
        given = self.handler.get("timeout")
        if isinstance(given, int | float) and given > 0:
            return given
        return SECONDS.get(self.event) or SECONDS.get(self.hook.type, DEFAULT_SECONDS)

    def wait(self, until: Callable[[], object], timeout: float | None = None) -> bool:
        """An interrupt ends this wait, unless the hook is in the background."""
        if not self.started:
            self.started = True
            waiting.wake()
        return (waiting.wait if self.in_background else self._wait)(until, timeout)

    def go_to_background(self) -> None:
        self.in_background = True
        waiting.wake()

    def report_cancelled(self) -> None:
        """Tells the client, if it has seen the hook start, that it is killed."""
        if self.notice and not self.answer:
            notice, self.notice = self.notice, {}
            self.app.client.notify("hook_response", **notice, **HookAnswer().shown_as("cancelled", 1).response)

    def answer_from(self, given: Json) -> HookAnswer:
        """The answer of a valid output. If it names another event, only a block at its top level counts."""
        if not (why := output.other_event(given, self.event)):
            return HookAnswer(given)
        if given.get("decision") == "block":
            return HookAnswer({key: value for key, value in given.items() if key != "hookSpecificOutput"})
        return not_run(f"Failed to run: {why}")


def not_run(why: str) -> HookAnswer:
    return HookAnswer().fail(why).shown_as("error", 1, stderr=why)
