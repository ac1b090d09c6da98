"""What a dialect's session overrides: how its CLI takes each step, and how it shows each event of a turn.

A turn's events come in this order, on the turn's own thread:

    on_turn_start
      on_prompt                                   also for each steering message, feedback and nudge
      on_request                                  for each model message; the model may then be silent
        on_open
          on_block_start  on_delta...  on_block_end
          start_tool  ToolRun.announce            for each call
        on_close                                  or on_retry, or on_failure, at any point after on_request
        the rest of the ToolRun                   for each call, in `batches`
      on_message_end
      on_compact                                  for a `compact` step
      take_steering;  on_stop                     the latter when the model is done
    [on_interrupt]  on_turn_end

Any of them but the last two may raise `Stop`.
"""

from emulators.engine.events import Block, Failure, Message, Prompt, Turn
from emulators.engine.tools import ToolRun
from emulators.hints import Json, Step


class Dialect:
    #: Whether a steering message cuts the model's message short, and so ends a `sleep`.
    steering_cuts = False
    #: Whether the calls of a batch are permitted one by one, before any of them runs.
    permits_in_order = False
    #: Whether they are finished in the message's order, and not as they end.
    finishes_in_order = False

    # How the CLI takes steps

    def is_call(self, step: Step) -> bool:
        """Whether a tool step, or an `answer`, is a tool call here. If not, the one is skipped and the other said."""
        return bool(step["do"] != "answer")

    def schema_error(self, schema: Json) -> str | None:
        """Why the model's service would reject a request with this output schema, if it would."""
        return None

    def closes(self, step: Step) -> bool:
        """Whether this step ends the model's reply, as an `answer` may. Its message then carries the usage."""
        return False

    def start_tool(self, step: Step) -> ToolRun:
        """The step as a call of one of the CLI's own tools."""
        raise NotImplementedError

    def batches(self, tools: list[ToolRun]) -> list[list[ToolRun]]:
        """Groups a message's several calls. Batches run in order, and the calls of one batch run at once."""
        return [tools]

    def on_stop(self, turn: Turn) -> Prompt | None:
        """The model is done. Returns what makes the turn go on: a Stop hook's feedback, a follow-up, a nudge."""
        return None

    # How it shows events

    def on_turn_start(self, turn: Turn) -> None: ...

    def on_prompt(self, prompt: Prompt) -> None:
        """Before the prompt takes its entry: a hook that blocks it raises `Stop` here."""

    def on_request(self, message: Message) -> None: ...

    def on_open(self, message: Message) -> None: ...

    def on_block_start(self, message: Message, block: Block) -> None: ...

    def on_delta(self, message: Message, block: Block, piece: str) -> None: ...

    def on_block_end(self, message: Message, block: Block) -> None: ...

    def on_close(self, message: Message) -> None: ...

    def on_message_end(self, message: Message) -> None: ...

    def on_retry(self, message: Message, failure: Failure) -> None:
        """The message, which may have blocks, is given up. Another request follows."""

    def on_failure(self, message: Message, failure: Failure) -> None:
        """The message, which may have blocks, is given up, and the turn with it."""

    def on_compact(self, message: Message, summary: str) -> None:
        """Compacts the conversation. `message` is over if it had any text, and else was never requested."""

    def on_interrupt(self, message: Message | None, output: str) -> None:
        """`message` is the one under way. `output` is what the first of its `unfinished` calls had printed."""

    def on_turn_end(self, turn: Turn) -> None:
        """Writes the final event. It holds the session's lock, so it must not wait for the client."""
