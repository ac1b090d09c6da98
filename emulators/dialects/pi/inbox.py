"""The messages that are sent to a conversation: a prompt that starts a run, steering messages and follow-ups."""

from emulators.dialects.pi import frames, slash
from emulators.dialects.pi.conversation import PiConversation
from emulators.dialects.pi.models import LOGIN
from emulators.dialects.pi.settings import ignore, lookup
from emulators.engine.events import Prompt
from emulators.errors import Refusal
from emulators.hints import Callable, Json

BUSY = "Agent is already processing. Specify streamingBehavior ('steer' or 'followUp') to queue the message."
NOT_QUEUED = 'Extension command "/{}" cannot be queued. Use prompt() or execute the command when not streaming.'


class PiPrompt(Prompt):
    """A prompt with the message that shows it."""

    def __init__(self, text: str, message: Json) -> None:
        super().__init__(text)
        self.message = message
        #: The queued prompts that go into the same model request.
        self.batch: list[Prompt] = []
        self.on_start: Callable[[str], object] = ignore


class PiInbox:
    def __init__(self, conversation: PiConversation) -> None:
        self._conversation = conversation
        self._session = conversation.session
        self._events = conversation.events
        self.follow_ups: list[Prompt] = []
        #: An extension's messages that are added with the next prompt.
        self.for_next_prompt: list[Json] = []
        #: The queues as the client sees them. A message leaves them only when it is added to a run.
        self._shown: dict[str, list[Prompt]] = {"steering": [], "followUp": []}

    @property
    def count(self) -> int:
        return sum(map(len, self._shown.values()))

    def pending_messages(self) -> list[Json]:
        """Returns what the next request would add."""
        queued = self._session.steering or self.follow_ups
        return [prompt.message for prompt in queued[:1] if isinstance(prompt, PiPrompt)]

    def prompt(
        self, text: str, images: list[Json], behavior: object = None, respond: Callable[[str], object] = ignore
    ) -> None:
        """Takes a client's prompt. `respond` gets its disposition before any event of a run that it starts."""
        if self._events.host and (name := self._command_in(text)):
            self._events.host.call("command", {"name": name, "args": text.partition(" ")[2]})
            respond("handled")
        elif prompt := self._prepare(text, images, behavior):
            self.deliver(prompt, behavior, respond)
        else:
            respond("handled")

    def queue(self, text: str, images: list[Json], behavior: str, respond: Callable[[str], object]) -> None:
        """Takes a client's `steer` or `follow_up`, which starts no run. `respond` gets its disposition."""
        if name := self._command_in(text):
            raise Refusal(NOT_QUEUED.format(name))
        if prompt := self._prepare(text, images, behavior):
            self._queue(prompt, behavior, respond)
        else:
            respond("handled")

    def user_prompt(self, text: str, images: list[Json]) -> PiPrompt:
        content = frames.text(text) + images
        return PiPrompt(text, {"role": "user", "content": content, "timestamp": self._session.ids.now()})

    def deliver(self, prompt: PiPrompt, behavior: object, respond: Callable[[str], object] = ignore) -> None:
        """Starts a run, or queues the prompt for the one that is under way."""
        with self._session.lock:
            if self._conversation.streaming:
                if not behavior:
                    raise Refusal(BUSY)
                self._queue(prompt, behavior, respond)
                return
            if not self._session.process.logged_in:
                name = self._conversation.model["provider"]
                raise Refusal(f"No API key found for {'the selected model' if name == 'unknown' else name}.\n\n{LOGIN}")
            prompt.batch = self.take_steering()
            if "before_agent_start" in self._events.handled:
                prompt.on_start = respond
            else:
                respond("started")
            self._session.start(prompt)

    def run_start_handlers(self, prompt: Prompt) -> Json:
        """Runs the `before_agent_start` handlers for the prompt that starts a turn, and returns their result."""
        assert isinstance(prompt, PiPrompt)
        self._events.post("begin")
        images = frames.blocks_of(prompt.message["content"], "image") or None
        result = self._events.run_handlers("before_agent_start", messageType="user", prompt=prompt.text, images=images)
        self.for_next_prompt += [frames.custom(one, self._session.ids.now()) for one in result.get("messages", ())]
        prompt.on_start("started")
        return result

    def add_to_run(self, prompt: Prompt) -> None:
        self._conversation.start_round()
        for shown in self._shown.values():
            if prompt in shown:
                with self._session.lock:
                    shown[:] = [other for other in shown if other is not prompt]
                    self._show()
        if isinstance(prompt, PiPrompt):
            self._conversation.add(prompt.message)
        while prompt is self._session.turn.prompt and self.for_next_prompt:
            self._conversation.add(self.for_next_prompt.pop(0))

    def take_steering(self) -> list[Prompt]:
        return self._take(self._session.steering, "steeringMode")

    def take_follow_up(self) -> Prompt | None:
        return _batched(self._take(self.follow_ups, "followUpMode"))

    def take_any(self) -> Prompt | None:
        return _batched(self.take_steering()) or self.take_follow_up()

    def take_feedback(self) -> Prompt | None:
        """Runs the `agent_before_settle` handlers, which may add a message and continue the run."""
        text = self._conversation.run_boundary_handlers("agent_before_settle", outcome="completed")
        if text is None:
            return None
        self._session.record_hook("agent_before_settle", "block", text)
        return Prompt(text, "feedback")

    def clear(self) -> Json:
        with self._session.lock:
            removed = self._texts()
            for queue in (self._session.steering, self.follow_ups, *self._shown.values()):
                queue.clear()
            self._show()
        return removed

    def _command_in(self, text: str) -> str | None:
        name = text[1:].partition(" ")[0]
        return name if text.startswith("/") and name in self._events.commands else None

    def _prepare(self, text: str, images: list[Json], behavior: object) -> PiPrompt | None:
        """Runs the `input` handlers and expands a skill or template. Returns None if a handler has taken the text."""
        source = "rpc" if self._conversation.settings.mode == "rpc" else "interactive"
        behavior = behavior if self._conversation.streaming else None
        if result := self._events.run_handlers(
            "input", text=text, images=images or None, source=source, streamingBehavior=behavior
        ):
            if result.get("action") == "handled":
                return None
            text, images = lookup(result, "text", text), frames.blocks_of(result.get("images"), "image")
        return self.user_prompt(slash.expand(self._conversation.resources, text), images)

    def _queue(self, prompt: PiPrompt, behavior: object, respond: Callable[[str], object]) -> None:
        """Holds the wire, so that the response comes before any event of the turn that the message wakes."""
        with self._session.lock, self._session.wire.lock:
            if prompt.message["role"] == "user":
                self._shown["followUp" if behavior == "followUp" else "steering"].append(prompt)
                self._show()
            if behavior == "followUp":
                self.follow_ups.append(prompt)
            else:
                prompt.kind = "steer"
                self._session.steer(prompt)
            respond("queued")

    def _take(self, queue: list[Prompt], mode: str) -> list[Prompt]:
        with self._session.lock:
            taken = queue[:] if queue and self._conversation.settings.get(mode, "") == "all" else queue[:1]
            del queue[: len(taken)]
        return taken

    def _texts(self) -> Json:
        return {name: [prompt.text for prompt in shown] for name, shown in self._shown.items()}

    def _show(self) -> None:
        self._events.show("queue_update", **self._texts())


def _batched(prompts: list[Prompt]) -> Prompt | None:
    if prompts and isinstance(prompts[0], PiPrompt):
        prompts[0].batch = prompts[1:]
    return prompts[0] if prompts else None
