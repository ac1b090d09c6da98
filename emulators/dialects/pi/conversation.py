"""The state of a pi conversation. Each change is stored, and published as an event.

What the engine calls a turn is, in pi, one or more *runs* (`agent_start` to `agent_end`) and then `agent_settled`.
What pi calls a turn, one model request and its tool calls, is a *round* here.
"""

from emulators.dialects.pi import frames, models
from emulators.dialects.pi.events import REQUEST_EVENTS, PiEvents
from emulators.dialects.pi.resources import Resources
from emulators.dialects.pi.settings import lookup
from emulators.dialects.pi.store import PiStore
from emulators.dialects.pi.system import SystemPrompt, sections_of
from emulators.dialects.pi.toolbox import PiToolbox
from emulators.engine.events import Message
from emulators.engine.session import AgentSession
from emulators.hints import Json


class PiConversation:
    model: Json

    def __init__(self, session: AgentSession, store: PiStore, resources: Resources, events: PiEvents) -> None:
        self.session = session
        self.store = store
        self.resources = resources
        self.settings = resources.settings
        self.events = events
        self.system = SystemPrompt(store.messages())
        self.toolbox = PiToolbox(self.settings, self.system)
        #: The latest assistant message, and its entry's id.
        self.assistant: Json = {}
        self.assistant_entry = ""
        #: The messages of the open run, and the tool results of the open round. None if none is open.
        self.run: list[Json] | None = None
        self.results: list[Json] | None = None
        #: The `systemPromptOptions` that extensions have changed for this run.
        self.prompt_options: Json = {}
        #: The calls that an extension's tool has made, by the id of the model's call.
        self.nested_calls: dict[str, list[Json]] = {}
        #: The summary of a `compact` step, until a compaction takes it.
        self.summary: str | None = None
        #: The messages of the next request, if the handlers have already had them.
        self._prepared: list[Json] | None = None
        #: How often the failing request has been retried, and whether the next retry is being waited for.
        self.attempt = 0
        self.retrying = False
        self.settling = False
        #: The tools that were on when the model was last asked.
        self.offered: list[str] = []
        self._round = 0
        self._result_entries: list[str] = []
        self._side_messages: list[Json] = []

    @property
    def streaming(self) -> bool:
        return self.session.active and not self.settling

    def select(self, model: Json) -> None:
        """Makes this the model, without an entry or an event. `when` knows the first by its flag's value too."""
        given = None if self.session.aliases else self.settings.arguments.get("--model")
        self.model, self.session.model = model, model["id"]
        self.session.aliases = [models.full_name(model), given] if given else [models.full_name(model)]

    def set_model(self, model: Json, level: str | None, source: str) -> None:
        previous = self.model
        self.select(model)
        self.store.add("model_change", provider=model["provider"], modelId=model["id"])
        self.set_level(level or models.configured_level(self.settings, model) or self.session.effort)
        if model != previous:
            self.events.run_handlers("model_select", model=model, previousModel=previous, source=source)

    def set_level(self, wanted: object) -> None:
        previous, level = self.session.effort, models.clamp(self.model, wanted)
        if level != previous:
            self.session.effort = level
            self.store.add("thinking_level_change", thinkingLevel=level)
            self.events.show("thinking_level_changed", level=level)
            self.events.post("emit", type="thinking_level_select", level=level, previousLevel=previous)

    def set_name(self, name: str) -> None:
        self.store.rename(name)
        self.events.show("session_info_changed", **frames.present(name=self.store.name))
        self.events.post("emit", type="session_info_changed", name=self.store.name)

    def abort(self) -> None:
        """Interrupts the running turn, if any, and waits for its end."""
        if self.session.interrupt():
            self.session.join()

    def system_sections(self) -> Json:
        model, cwd = models.full_name(self.model), self.session.cwd
        return sections_of(self.resources, self.toolbox.built_in(), model, cwd, self.prompt_options)

    def start_round(self) -> None:
        """Opens a run and a round, unless they are open."""
        session, toolbox, system = self.session, self.toolbox, self.system
        if self.run is None:
            self.run, self._round = [], 0
            self.events.emit("agent_start")
        if self.results is None:
            self.results, self._result_entries = [], []
            if self.events.host:
                self.events.run_handlers("turn_start", turnIndex=self._round, timestamp=session.ids.now())
            self.events.show("turn_start")
            session.read_only = "edit" not in toolbox.active and "write" not in toolbox.active
            if system.revision != (revision := (session.aliases[0], toolbox.revision)):
                system.revision = revision
                if changes := system.update(self.system_sections(), toolbox.declarations()):
                    self.add({"role": "system", "content": "", "timestamp": session.ids.now(), **changes})

    def end_round(self) -> None:
        fields = {"message": self.assistant, "toolResults": self.results or []}
        if "turn_end" in self.events.handled:
            ids = {"messageEntryId": self.assistant_entry, "toolResultEntryIds": self._result_entries}
            reason = self.assistant["stopReason"]
            outcome = reason if reason in ("aborted", "error") else "completed"
            self.run_boundary_handlers("turn_end", **fields, **ids, turnIndex=self._round, outcome=outcome)
        self.events.show("turn_end", **fields)
        self.results, self._round = None, self._round + 1
        self.flush_side_messages("custom")

    def run_boundary_handlers(self, event: str, **fields: object) -> str | None:
        """Stores the entries that the handlers add. Returns the last message's text if they ask to continue."""
        result, text = self.events.run_handlers(event, **fields, entries=[], **{"continue": False}), None
        for entry in lookup(result, "entries", []):
            if (kind := lookup(entry, "type", "")) in ("custom", "custom_message"):
                self.append_entry(kind, **entry)
                text = frames.text_of(entry.get("content")) if kind == "custom_message" else text
            else:
                self.session.process.unemulated(f"{kind} entry from a handler", event)
        if result.get("continue") and (text is None or event == "turn_end"):
            self.session.process.unemulated("`continue` from a handler, with no prompt for the script", event)
        return text if result.get("continue") else None

    def end_run(self, will_retry: bool = False) -> None:
        if self.run is not None:
            messages, self.run = self.run, None
            self.events.run_handlers("agent_end", messages=messages)
            self.events.show("agent_end", messages=messages, willRetry=will_retry)

    def end_retries(self, error: str | None) -> None:
        if self.attempt:
            fields = frames.present(success=error is None, attempt=self.attempt, finalError=error)
            self.attempt = 0
            self.events.show("auto_retry_end", **fields)

    def for_model(self) -> list[Json]:
        """Returns the messages of the next request, as the extensions leave them."""
        if self._prepared is None:
            self._prepared = self.events.run_request_handlers(self.store.messages(), self.toolbox.declarations())
        return self._prepared

    def start_request(self) -> None:
        self.start_round()
        self.offered = self.toolbox.active
        if self.events.handled & REQUEST_EVENTS:
            self.for_model()
        self._prepared = None
        self.assistant = frames.request(self.model, self.session.effort, self.session.ids.now())

    def open_response(self, usage: Json) -> None:
        self.assistant |= {"usage": usage, "responseId": f"msg_{self.session.ids.hex(24)}"}
        self.events.run_handlers("after_provider_response", status=200, headers={})
        self._stream({"type": "start"})
        self.events.emit("message_start", message=self.assistant)

    def _stream(self, change: Json) -> None:
        if "provider_stream_event" in self.events.handled:
            from emulators.dialects.pi.extensions import stream

            if self.model["api"] != "anthropic-messages":
                self.session.process.unemulated(f"stream of the API {self.model['api']}", "provider_stream_event")
            stream.publish(self.events, self.assistant, change)

    def update(self, kind: str, /, **fields: object) -> None:
        """Publishes a change to the assistant message's last block."""
        event = {"type": kind, "contentIndex": len(self.assistant["content"]) - 1, **fields}
        self._stream(event)
        self.events.run_handlers("message_update", message=self.assistant, assistantMessageEvent=event)
        self.events.show("message_update", usage=self.assistant["usage"], assistantMessageEvent=event)

    def finish_request(self, started: bool, **fields: object) -> None:
        duration = self.session.ids.now() - self.assistant["timestamp"]
        self.assistant |= {**fields, "durationMs": duration, "thinkingLevel": self.session.effort}
        if "rawStopReason" in fields:
            self._stream({"type": "done"})
        self.add(self.assistant, started)
        if fields["stopReason"] != "error":
            self.end_retries(None)

    def fail_request(self, message: Message | None, reason: str, text: str) -> None:
        """Ends the round with an assistant message that failed. With no `message`, it is a new, empty one."""
        if not (message and message.requested):
            self.start_request()
        self.finish_request(bool(message and message.opened), stopReason=reason, errorMessage=text)
        self.end_round()

    def add(self, message: Json, started: bool = False) -> None:
        """Adds a message to the run. An extension may replace it."""
        if (images := frames.blocks_of(message["content"], "image")) and self.settings.get("images.autoResize", True):
            from emulators.dialects.pi.tools.reading import would_be_resized

            if any(map(would_be_resized, images)):
                self.session.process.unemulated("resizing of a large image", "images.autoResize")
        if not started:
            self.events.emit("message_start", message=message)
        result = self.events.run_handlers("message_end", message=message)
        if result and lookup(result, "message.role", "") == message["role"]:
            message |= result["message"]
        entry = self.store.add_message(message)  # before the client sees it, and perhaps kills the process
        self._prepared = None
        if message is self.assistant:
            self.assistant_entry = entry["id"]
        elif message["role"] == "toolResult":
            self._result_entries.append(entry["id"])
        if self.run is not None:
            self.run.append(message)
        self.events.show("message_end", message=message)

    def append_entry(self, kind: str, /, **fields: object) -> None:
        self.events.show("entry_appended", entry=self.store.add(kind, **fields))

    def add_side_message(self, message: Json) -> None:
        """Adds a message that the model does not answer, such as an extension's note, once no round is open."""
        with self.session.lock:
            self._side_messages.append(message)
            if not self.streaming:
                self.flush_side_messages()

    def flush_side_messages(self, role: str | None = None) -> None:
        with self.session.lock:
            for message in [message for message in self._side_messages if role in (None, message["role"])]:
                self._side_messages.remove(message)
                self.store.add_message(message)
                if message["role"] == "custom":
                    self.events.show("message_start", message=message)
                    self.events.show("message_end", message=message)
