"""What is said to a session: a prompt that starts a run, and the messages that wait for one or join it."""

from __future__ import annotations

from emulators.dialects.pi import frames
from emulators.engine.events import Prompt
from emulators.errors import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.pi.session import PiSession
    from emulators.types import Json, PromptKind

BUSY = "Agent is already processing. Specify streamingBehavior ('steer' or 'followUp') to queue the message."


class Said(Prompt):
    """A prompt with the message that shows it. One that has none is already in the session."""

    def __init__(self, text: str, kind: PromptKind, message: Json | None) -> None:
        super().__init__(text, kind)
        self.message = message
        #: The waiting messages that enter the same model request.
        self.along: list[Prompt] = []
        #: Called as the run starts.
        self.accepted: Callable[[], object] | None = None


class Inbox:
    def __init__(self, session: PiSession) -> None:
        self._session = session
        self.follow_ups: list[Prompt] = []
        #: An extension's messages that enter with the next prompt.
        self.for_next_prompt: list[Json] = []
        #: What the client is shown of the queues. A message leaves it only as it starts.
        self._shown: dict[str, list[Prompt]] = {"steering": [], "followUp": []}

    @property
    def count(self) -> int:
        return sum(map(len, self._shown.values()))

    def prompt(
        self, text: str, images: list[Json], behavior: object = None, accepted: Callable[[str], object] = str
    ) -> None:
        """A client's prompt. `accepted` is told its disposition before any event of a run that it starts."""
        extensions = self._session.app.extensions
        if extensions and extensions.run_command(text):
            accepted("handled")
        elif given := self._prepared(text, images, behavior):
            self.deliver(self.user(*given), behavior, accepted)
        else:
            accepted("handled")

    def queue(self, text: str, images: list[Json], behavior: str) -> str:
        """A client's `steer` or `follow_up`, which starts nothing. Returns its disposition."""
        extensions = self._session.app.extensions
        if extensions and (name := extensions.command_in(text)):
            raise Refusal(
                f'Extension command "/{name}" cannot be queued. Use prompt() or execute the command when not streaming.'
            )
        given = self._prepared(text, images, behavior)
        if given:
            self._queue(self.user(*given), behavior)
        return "queued" if given else "handled"

    def user(self, text: str, images: list[Json]) -> Said:
        message = {"role": "user", "content": frames.text(text) + images, "timestamp": self._session.ids.now()}
        return Said(text, "prompt", message)

    def deliver(self, said: Said, behavior: object, accepted: Callable[[str], object] = str) -> None:
        """Starts a run, or joins the one that is under way."""
        session, app = self._session, self._session.app
        with session.lock:
            if session.streaming:
                if not behavior:
                    raise Refusal(BUSY)
                self._queue(said, behavior)
                accepted("queued")
                return
            if not app.catalogue.logged_in:
                from emulators.dialects.pi.probes import no_key

                raise Refusal(no_key(session.selected["provider"]))
            said.along = self.take_steering()
            if app.extensions and "before_agent_start" in app.extensions.wanted:
                said.accepted = lambda: accepted("started")
            else:
                accepted("started")
            session.start(said)

    def take_steering(self) -> list[Prompt]:
        return self._take(self._session.steering, "steeringMode")

    def take_follow_up(self) -> Prompt | None:
        return self._together(self._take(self.follow_ups, "followUpMode"))

    def take_any(self) -> Prompt | None:
        return self._together(self.take_steering()) or self.take_follow_up()

    def note_started(self, prompt: Prompt) -> None:
        for shown in self._shown.values():
            if prompt in shown:
                with self._session.lock:
                    shown[:] = [other for other in shown if other is not prompt]
                    self._show()

    def clear(self) -> Json:
        with self._session.lock:
            removed = self._texts()
            for queue in (self._session.steering, self.follow_ups, *self._shown.values()):
                queue.clear()
            self._show()
        return removed

    def _prepared(self, text: str, images: list[Json], behavior: object) -> tuple[str, list[Json]] | None:
        """After the extensions' `input` handlers and any expansion; None if one of those has dealt with it."""
        app = self._session.app
        if app.extensions:
            given = app.extensions.filter_input(text, images, behavior if self._session.streaming else None)
            if given is None:
                return None
            text, images = given
        if text.startswith("/"):
            from emulators.dialects.pi.slash import expand

            text = expand(app.resources, text)
        return text, images

    def _queue(self, said: Said, behavior: object) -> None:
        session, steers = self._session, behavior != "followUp"
        with session.lock:
            if said.message and said.message["role"] == "user":
                self._shown["steering" if steers else "followUp"].append(said)
                self._show()
            if steers:
                said.kind = "steer"
                session.steer(said)
            else:
                self.follow_ups.append(said)

    def _take(self, queue: list[Prompt], mode: str) -> list[Prompt]:
        if not queue:
            return []
        with self._session.lock:
            taken = queue[: None if self._session.app.settings.get(mode, "") == "all" else 1]
            del queue[: len(taken)]
        return taken

    def _together(self, prompts: list[Prompt]) -> Prompt | None:
        if prompts and isinstance(prompts[0], Said):
            prompts[0].along = prompts[1:]
        return prompts[0] if prompts else None

    def _texts(self) -> Json:
        return {name: [prompt.text for prompt in shown] for name, shown in self._shown.items()}

    def _show(self) -> None:
        self._session.show("queue_update", **self._texts())
