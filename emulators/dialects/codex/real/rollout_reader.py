"""The records of a rollout that are not items: what the model was sent and answered, and the older events.

A rollout in the `legacy` history mode has little else. In the `paginated` mode, items have the words, and say more of
most calls.
"""

import html
import re
from itertools import takewhile
from typing import Any

from emulators.dialects.codex.context import ADDED_BY_CLI
from emulators.dialects.codex.real import recorded_calls
from emulators.dialects.codex.real.driver import ABOUT_IMAGE, FEEDBACK
from emulators.real.apis.responses import text_of
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep
from emulators.toolkit.config import json_object
from emulators.types import Json

IGNORED = {
    *("compaction", "compaction_summary", "context_compaction"),
    *("ghost_snapshot", "agent_message", "additional_tools", "tool_search_output"),
}
#: Calls that the service makes by itself.
HOSTED = {"web_search_call": "web_search", "image_generation_call": "image_generation"}
#: Calls that only wait for what an earlier call has started.
WAITS = ("wait", "wait_agent", "close_agent")


class RolloutReader:
    def __init__(self, session: RecordedSession) -> None:
        self.session = session
        self.paginated = False
        #: The calls that an item or an event has told of. Their output to the model adds nothing.
        self._told: set[str] = set()
        self._open: dict[str, tuple[str, Json]] = {}
        self._told_before_program = 0
        self._begun: set[str] = set()
        #: The call that started each process that outlived it.
        self._running: dict[str, str] = {}
        self._has_prompt_events = False
        self._message = object()
        #: The last text, and whether it came as an event, until its second record comes.
        self._unpaired: tuple[RecordedStep, bool] | None = None

    def prompt(self, words: str, time: Any) -> None:
        """Takes a prompt from an event or an item. The first replaces what was only guessed to be one."""
        if not self._has_prompt_events:
            self.session.turns[:] = [turn for turn in self.session.turns if turn.steps]
        self._has_prompt_events, self._unpaired = True, None
        self.session.prompt(words, time)

    def say(self, words: str, is_event: bool) -> None:
        """Most texts come twice, in either order. The event has the text as the client saw it."""
        steps, unpaired, self._unpaired = self.session.turn.steps, self._unpaired, None
        if unpaired and unpaired[1] != is_event and steps and steps[-1] is unpaired[0]:
            steps[-1].value = recorded.text(words) if is_event else steps[-1].value
        elif words.strip():
            self.session.add_text("say", words)
            self._unpaired = steps[-1], is_event

    def think(self, words: str) -> None:
        steps = self.session.turn.steps
        since = next((at for at in range(len(steps), 0, -1) if steps[at - 1].kind != "think"), 0)
        if RecordedStep("think", words) not in steps[since:]:
            self.session.add_text("think", words)

    def compacted(self, message: str) -> None:
        steps = self.session.turn.steps
        if self._unpaired and steps and steps[-1] is self._unpaired[0] and message.endswith(steps[-1].value):
            steps.pop()  # the model wrote the summary
        asked = self.session.turn.prompt is None and not steps
        self.session.compact(re.sub(r"\AAnother language model.*\n", "", message), by_itself=not asked)

    def tell(self, id: str, steps: list[RecordedStep], output: str | None, failed: bool = False) -> None:
        """Takes an item's account of a call, in place of the model's."""
        self._told.add(id)
        self.session.replace_call(id, steps)
        if output is not None:
            self.session.result(id, output, failed)

    def command_began(self, id: str, steps: list[RecordedStep]) -> None:
        """Keeps a command's place in a stream, since its item may be completed much later."""
        self._begun.add(id)
        self.session.call(id, *steps)

    def command_ended(self, id: str, process: object) -> str:
        """Returns the id under which the command is known. One that the model went on from ran in the background."""
        if id in self._begun:
            step = self.session.steps_of_call(id)[0]
            later = takewhile(lambda other: other is not step, reversed(self.session.turns[-1].steps))
            step.background = step.kind == "shell" and any(other.call is None for other in later)
        return self._running.get(str(process), id)

    def started(self, call: str, child: str, step: RecordedStep) -> None:
        """Takes the id of the thread that a call has spawned. `step` stands for a call that is not in the record."""
        self._told.add(call)
        step = next((one for one in self.session.steps_of_call(call) if one.kind == "subagent"), step)
        step.child = child
        self.session.replace_call(call, [step])

    def waits_for_subagents(self) -> None:
        self._in_foreground([step for step in self.session.turn.steps if step.kind == "subagent"])

    def reported(self, states: Json) -> None:
        for step in self.session.turn.steps:
            if isinstance(state := states.get(step.child or ""), dict):
                step.output = recorded.text(state.get("message") or state.get("completed") or "") or step.output

    def response(self, item: Json, time: Any) -> bool:
        """Returns whether the item is of a known kind."""
        match item:
            case {"type": "message", "role": "user"}:
                self._user(item["content"], time)
            case {"type": "message", "role": role}:
                if role == "assistant" and not self.paginated:
                    self.say(text_of(item["content"]), is_event=False)
            case {"type": "reasoning"}:
                for part in () if self.paginated else item.get("summary") or ():
                    self.think(part["text"])
            case {"type": "function_call" | "custom_tool_call", "name": str(name)}:
                server = f"{(item.get('namespace') or '').removesuffix('__')}__"
                given = recorded_calls.arguments(item.get("arguments", item.get("input")))
                self._call(item["call_id"], server + name if server.startswith("mcp__") else name, given)
            case {"type": "local_shell_call"}:
                self._call(item["call_id"], "local_shell", item["action"])
            case {"type": "function_call_output" | "custom_tool_call_output"}:
                self._message = object()
                if "call_id" in item:
                    self._output(item["call_id"], item["output"])
            case {"type": kind} if kind in HOSTED:
                if not self.paginated:
                    self.tell(str(len(self._told)), [recorded.tool(HOSTED[kind], item.get("action"))], "")
            case {"type": "tool_search_call"}:
                self.session.notes["searches for a tool, which are left out"] += 1
            case _:
                return item["type"] in IGNORED
        return True

    def _user(self, content: Any, time: Any) -> None:
        parts = content if isinstance(content, list) else [{"text": content}]
        words = text_of([part for part in parts if not ABOUT_IMAGE.match(part.get("text", ""))])
        if self.paginated:
            return
        if words.lstrip().startswith("<hook_prompt"):
            self.session.prompt(html.unescape("\n".join(FEEDBACK.findall(words))), time)
        elif words.lstrip().startswith("<user_shell_command"):
            self.session.notes[recorded.OWN_COMMANDS] += 1
        elif not self._has_prompt_events and not ADDED_BY_CLI.match(words):
            self.session.prompt(words, time)

    def _call(self, id: str, name: str, given: Json) -> None:
        self._open[id] = name, given
        if name == "exec":
            self._told_before_program = len(self._told)
        elif name in WAITS:
            if "cell_id" not in given:
                self.waits_for_subagents()
        elif id not in self._told and not self._polled(name, given):
            self.session.call(id, *recorded_calls.steps(name, given), message=self._message)

    def _polled(self, name: str, given: Json) -> str | None:
        """The call whose command this one only waits for."""
        polls = name == "write_stdin" and not given.get("chars")
        return self._running.get(str(given.get("session_id"))) if polls else None

    def _in_foreground(self, waited_for: list[RecordedStep]) -> None:
        """What the agent waits for straight after it has started it did not run in the background."""
        for last in self.session.turn.steps[-1:]:
            for step in waited_for:
                if step is last or (step.message is not None and step.message is last.message):
                    step.background = False

    def _output(self, id: str, given_back: Any) -> None:
        name, given = self._open.pop(id, ("", {}))
        output, failed, running = recorded_calls.outcome(given_back)
        steps = self.session.steps_of_call(id)
        if name == "exec":
            self._program(id, given.get("input", ""), given_back)
        elif name in WAITS:
            self.reported(json_object(output).get("status") or {})
        elif first := self._polled(name, given):
            steps = self.session.steps_of_call(first)
            if first not in self._told:
                self.session.result(first, "".join(step.output or "" for step in steps[:1]) + output, failed)
            if not running:
                self._in_foreground(steps)
        elif name == "spawn_agent" and steps and not failed:
            steps[0].child = steps[0].child or json_object(output).get("agent_id")
            steps[0].output = steps[0].output or ""
        elif id not in self._told:
            self.session.result(id, output, failed)
            for step in steps if running else ():
                self._running[str(running)], step.background = id, step.kind == "shell"

    def _program(self, id: str, program: str, given_back: Any) -> None:
        """Takes those of a program's calls of which no item or event has told."""
        told = len(self._told) > self._told_before_program
        failed = text_of(given_back).startswith("Script failed")
        calls = list(recorded_calls.in_program(program))
        # A command that still runs has no item yet.
        ended = self.paginated and (told or not recorded_calls.outcome(given_back)[2])
        have_items = ("apply_patch", "mcp__", *(("exec_command",) if ended else ()))
        rest = [call for call in calls if not call[0].startswith(have_items) or (failed and not told)]
        if (not calls and not told) or any(given is None for _, given in rest):
            step = recorded.tool("exec", {"input": program})
            step.note = "programs whose calls cannot be told, drafted as the tool `exec`"
            self.tell(id, [step], *recorded_calls.outcome(given_back)[:2])
            return
        printed = given_back[1:] if isinstance(given_back, list) and len(given_back) == len(calls) + 1 else []
        together = "Promise.all" in program
        for at, call in enumerate(calls):
            if any(call is one for one in rest):
                self._call(f"{id}/{at}", call[0].removeprefix("multi_agent_v1__"), call[1] or {})
                own = printed[at : at + 1] if printed and not failed else given_back if call is rest[-1] else ""
                self._output(f"{id}/{at}", own)
                self._message = self._message if together else object()
