"""The ways in which a turn is kept from ending, or is ended early: Stop hooks, blocked prompts and interrupts."""

from __future__ import annotations

from emulators.dialects.claude import frames, outcomes
from emulators.dialects.claude.store import FEEDBACK
from emulators.engine.events import Prompt, Stop, Usage
from emulators.engine.process import SIGINT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from emulators.dialects.claude.hooks import Said
    from emulators.dialects.claude.session import ClaudeSession
    from emulators.engine.events import Message, Turn
    from emulators.types import Json

#: A Stop hook that blocks this often in one turn is overruled.
MOST_BLOCKS = 9
REMINDER = "[structured-output-enforce] Call the StructuredOutput tool."


def stop_fields(turn: Turn, again: bool) -> Json:
    """What Stop and SubagentStop hooks are told."""
    said = {"last_assistant_message": turn.last_text} if turn.last_text else {}
    return {"stop_hook_active": again, **said, "background_tasks": [], "session_crons": []}


def attempt(session: ClaudeSession, turn: Turn) -> Prompt | None:
    """The model is done. Returns what the CLI answers it with, if the turn is to go on."""
    round = session.ledger.round
    said = session.hook("Stop", **stop_fields(turn, bool(session.blocks or session.reminded)))
    if round.answer:  # the hooks hear of an accepted answer, but cannot undo it
        return None
    if said and said.troubled:
        session.note_trouble()
    if said and said.halt is not None:
        round.ending = {"terminal_reason": "stop_hook_prevented"}
    elif said and said.blocks:
        session.blocks += 1
        text = FEEDBACK + "\n".join(said.blocks)
        feedback = Prompt(text.rstrip(), "feedback", text)
        if session.blocks < MOST_BLOCKS:
            return feedback
        session.feed_back(feedback)
        notice = f"A hook blocked the turn from ending {MOST_BLOCKS} consecutive times—overriding and ending turn."
        session.notify("informational", content=notice, level="warning")
        session.notify("notification", key="stop-hook-block-cap", text=notice, priority="high", color="warning")
        round.ending = {"result": ""}
    elif session.schema is not None and not session.reminded:
        session.reminded = True
        return Prompt(REMINDER, "nudge")
    return None


def refuse_prompt(session: ClaudeSession, prompt: Prompt, said: Said) -> NoReturn:
    """Ends the turn, as a success, before the model hears of it."""
    round, (kind, text) = session.ledger.round, _announce(session, prompt, said)
    round.steps, round.ending = 0, {"result": text, "prompt_ending": {"kind": kind}}
    raise Stop(kind)


def drop_steering(session: ClaudeSession, prompt: Prompt, said: Said) -> None:
    """The turn goes on as if the message had never come."""
    prompt.kind = "nudge"  # so it takes no entry
    for frame in prompt.native:
        session.track(frame.get("uuid"), "started")
        session.track(frame.get("uuid"), "completed")
    _announce(session, prompt, said)


def _announce(session: ClaudeSession, prompt: Prompt, said: Said) -> tuple[str, str]:
    """Says that a hook has kept a prompt from the model. Returns how, and the words."""
    if said.blocks:
        opening, reason = "UserPromptSubmit operation blocked by hook:\n", "\n".join(said.blocks)
        kind, text = "blocked", f"{opening}{reason}\n\nOriginal prompt: {prompt.text}"
        places = {"reason_end": len(opening + reason), "prompt_at": len(text) - len(prompt.text)}
        notice: Json = {"event": "UserPromptSubmit", **places}
    else:
        opening = "Operation stopped by hook: "
        kind, text, notice = "stopped", f"{opening}{said.halt}".removesuffix(": "), {}
    session.notify(
        "informational",
        content=text,
        level="warning",
        prevent_continuation=True,
        prompt_submit_outcome={"kind": f"{kind}_by_hook", "prompt_kept": not said.blocks, "reason": said.reason},
        prompt_hook_notice={"kind": kind, "reason_at": len(opening), "content_length": len(text), **notice},
    )
    return f"{kind}_by_hook", text


def interrupted(session: ClaudeSession, message: Message | None) -> None:
    round = session.ledger.round
    call = message.call if message and not message.outcome else None
    if session.signal not in (0, SIGINT):
        if call and call.name == "Bash" and session.running:
            cut = "\n\n\nThis command was cut off: it was killed while Claude Code was shutting down."
            session.on_result(call, outcomes.error(f"Exit code 137{cut}", for_claude=[cut]))
        return
    if message and message.opened and not message.closed:
        counted, written = message.usage, sum(len(block.text) for block in message.blocks)
        guessed = Usage(counted.input, (written + 2) // 3, counted.cache_read, counted.cache_write)
        session.ledger.add(session.model, guessed)  # the service never said how much it wrote
    if call:
        session.allowance = {}
        session.on_result(
            call, outcomes.rejected(call_ended=f"stopped_{'during' if session.running else 'before'}_run")
        )
    in_tool = bool(message and message.call)
    session.tell(frames.text(f"[Request interrupted by user{' for tool use' * in_tool}]"), {}, {})
    round.steps += 1
    why = f"[ede_diagnostic] result_type=user last_content_type=n/a stop_reason={round.stop_reason or 'null'}"
    round.fail("error_during_execution", "aborted_tools" if in_tool else "aborted_streaming", why, "Execution error")
    for subtype, fields in round.farewells:
        session.notify(subtype, **fields)
