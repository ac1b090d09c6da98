"""Turns an entry into model messages, and follows the outcome of each call."""

from __future__ import annotations

from emulators import jsontext
from emulators.engine.events import ToolOutcome, Usage
from emulators.errors import ScriptError
from emulators.hints import TYPE_CHECKING, Any, Callable, Entry, Iterator, Step, StepKind, TextForm
from emulators.script.match import PromptRequest
from emulators.script.plan import TEXT_KEYS, TOOL_STEPS, filled

if TYPE_CHECKING:
    from emulators.engine.functions import FunctionCall

#: Whether this CLI takes a tool step, or an `answer`, as a tool call.
IsCall = Callable[[Step], bool]
ENDS_MESSAGE: frozenset[StepKind] = frozenset(
    {*TOOL_STEPS, "parallel", "answer", "fail", "retry", "compact", "wait_steer"}
)
UNKNOWN: Step = {"do": "unknown"}
CHARACTERS_PER_TOKEN = 4
#: A long text must not fill the context window by itself, or the CLI would compact where the script has no such step.
MOST_ESTIMATED_TOKENS = 40_000


def _estimate(characters: int) -> int:
    return min(1 + characters // CHARACTERS_PER_TOKEN, MOST_ESTIMATED_TOKENS)


def rejection(message: str) -> Step:
    """The step that fails a turn as a request that was rejected for good."""
    return {"do": "fail", "kind": "rejected", "message": message}


def calls_of(step: Step) -> list[Step]:
    """The tool steps that a step stands for."""
    if step["do"] == "parallel":
        return step["steps"]
    return [step] if step["do"] in TOOL_STEPS else []


class Player:
    """Plays one entry. `groups` are those of its `regex`.

    `on_error` is given the line and the cause of an error in a step, and returns the message that fails the turn.
    """

    def __init__(
        self,
        entry: Entry,
        request: PromptRequest,
        function: FunctionCall | None = None,
        groups: dict[str, str] | None = None,
        on_error: Callable[[int, str], str] = "agentemu: line {} of the script: {}".format,
    ) -> None:
        self.entry = entry
        self.request = request
        self._function = function
        self._groups = groups or {}
        self._on_error = on_error
        self._left: list[Step] = entry.get("steps", [])[::-1]  # the next step is the last
        self._newest: StepKind = "unknown"  # the kind of the function's latest step
        self._outcome = ToolOutcome()
        self._output = ""
        self._written = 0
        self._usage_due = True
        self._steerable = False
        self._cut = False

    @property
    def scripted(self) -> bool:
        """Whether an entry of `turns` answers, and not `default` or the lack of a script."""
        return isinstance(self.entry.get("index"), int)

    @property
    def pending(self) -> bool:
        return bool(self._left or (self._function and not self._cut))

    @property
    def remaining(self) -> list[Step]:
        """The steps that are known to come."""
        return self._left[::-1]

    @property
    def listening(self) -> bool:
        """Whether a function waits to be told the steering text."""
        return self._steerable and self._function is not None

    @property
    def function_is_told(self) -> bool:
        """Whether the outcome of the call under way is sent to a generator."""
        return self._function is not None and not self._left

    def message(self, is_call: IsCall) -> Iterator[Step]:
        """The steps of the next model message, with their texts filled in.

        It ends after a step of ENDS_MESSAGE, or with the steps. `report` the outcome of each call.
        An `answer` that is no call comes as a `say` with a `value`, and a tool step that is none as `{do: skip, step}`.
        """
        while self._left or self._fetch():
            step = self._filled(self._left.pop())
            if step["do"] == "answer" and not is_call(step):
                step = {"do": "say", "text": jsontext.dumps(step["value"]), "value": step["value"]}
            elif calls := calls_of(step):
                for call in calls:
                    if not is_call(call):
                        yield {"do": "skip", "step": call}
                        self.report(call, ToolOutcome(allowed=False))
                if not (calls := [*filter(is_call, calls)]):
                    continue
                step = {"do": "parallel", "steps": calls} if len(calls) > 1 else calls[0]
            if step["do"] in ("say", "think"):
                self._written += len(step["text"])
            elif step["do"] == "answer":
                self._written += len(jsontext.dumps(step["value"]))
            self._steerable = step["do"] == "wait_steer"
            yield step
            if step["do"] in ENDS_MESSAGE:
                return

    def ahead(self, is_call: IsCall) -> Step | None:
        """The step that will end this message: None if the steps run out first, UNKNOWN if it depends."""
        seen = 0
        # A function is run on only past steps that take no time and have no outcome.
        while seen < len(self._left) or (self._newest in ("say", "think") and self._fetch()):
            seen += 1
            step = self._left[-seen]
            if calls := [step] if step["do"] == "answer" else calls_of(step):
                if any(map(is_call, calls)):
                    return step
                if any("if_refused" in call for call in calls):
                    return UNKNOWN
            elif step["do"] in ENDS_MESSAGE:
                return UNKNOWN if step["do"] == "wait_steer" and self._function else step
        return UNKNOWN if self._function else None

    def says_more(self) -> bool:
        return any(step["do"] in ("say", "answer") for step in self._left)

    def report(self, step: Step, outcome: ToolOutcome) -> bool:
        """Takes the branch that the step has for this outcome. Returns whether it has one."""
        self._outcome, self._output = outcome, outcome.output
        branch: list[Step] | None
        if outcome.final:
            branch = []
        elif not outcome.allowed:
            branch = step.get("if_refused")
        elif outcome.failed:
            branch = step.get("if_failed")
        else:
            branch = None if outcome.answer is None else step.get("if_answer", {}).get(outcome.answer)
        if branch is not None:
            self.close()
            self._left = branch[::-1]
        return branch is not None

    def insert(self, step: Step) -> None:
        """Makes this the next step, for a CLI that takes one scripted step as two calls."""
        self._left.append(step)

    def cut(self) -> None:
        """Steering has ended a wait: nothing more is played, unless a function answers it."""
        self._left, self._cut = [], True

    def meet_goal(self, step: Step, is_call: IsCall) -> None:
        """A goal's turn that no entry of its own answers starts with this step, or else the goal would never end."""
        if not self.scripted and (self.ahead(is_call) or step)["do"] != "fail":
            self.insert(step)

    def answers_steering(self, text: str) -> bool:
        """Sends the text to a function that waits for it. If that goes on, it answers in place of an entry."""
        if not self.listening:
            return False
        self._outcome = ToolOutcome(steering=text)
        self._left, self._cut = [], False
        return self._fetch()

    def usage(self) -> Usage:
        """The entry's usage, or an estimate from the text so far. Zero once it is spent."""
        if not self._usage_due:
            return Usage()
        if "usage" in self.entry:
            return Usage(**self.entry["usage"])
        return Usage(_estimate(len(self.request.prompt)), _estimate(self._written))

    def spend(self) -> Usage:
        """The usage for the entry's last message: it is given once."""
        usage, self._usage_due = self.usage(), False
        return usage

    def branch(self, steps: list[Step]) -> Player:
        """A player for a subagent's steps, or those of `after`. An entry's own `usage` covers them."""
        entry: Entry = {"steps": steps, "line": self.entry.get("line", 0)}
        if "usage" in self.entry:
            entry["usage"] = {}
        return Player(entry, self.request, None, self._groups, self._on_error)

    def with_steps(self, steps: list[Step]) -> Player:
        """A player for the same entry, with these steps in place of its own."""
        return Player(self.entry | {"steps": steps}, self.request, None, self._groups, self._on_error)

    def close(self) -> None:
        """Drops what is left."""
        self._left = []
        if self._function:
            self._function.close()
            self._function = None

    def _fetch(self) -> bool:
        """Asks the entry's function for more steps."""
        while self._function and not self._cut:
            steps, more = self._function.next(self._outcome)
            self._outcome = ToolOutcome()
            if not more:
                self._function.close()
                self._function = None
            if steps:
                self._left[:0] = steps[::-1]
                self._newest = steps[-1]["do"]
                return True
        return False

    def _filled(self, step: Step) -> Step:
        """The step with its texts made, or a step that fails the turn if a value is not safe in it."""
        if step["do"] == "parallel":
            calls = [self._filled(call) for call in step["steps"]]
            return next((call for call in calls if call["do"] == "fail"), None) or {"do": "parallel", "steps": calls}
        texts: Any = {key: form for key in TEXT_KEYS if isinstance(form := step.get(key), dict)}
        for key, form in texts.items():
            try:
                texts[key] = self._text(form, key, runs="output" not in step)
            except ScriptError as error:
                return rejection(self._on_error(form.get("line") or self.entry.get("line", 0), str(error)))
        return step | texts if texts else step

    def _text(self, form: TextForm, key: str, runs: bool) -> str:
        if "repeat" in form:
            return form["repeat"] * form["times"]
        known = {"prompt": self.request.prompt, "output": self._output} | self._groups
        parts = form["template"]
        values = {field: known.get(field, "") for field in parts[1::2]}
        if key == "command":
            from emulators.engine import shell_values

            values = shell_values.quoted(parts, values, runs)
        elif key == "path" and runs:
            from emulators.engine import path_values

            path_values.check(parts, values, self.request.cwd)
        return filled(parts, values)
