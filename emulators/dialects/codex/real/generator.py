"""Draws cases for `make differential`: rules, policies, profiles and hooks, and calls that they decide.

An option's flags are words for the command line, or objects: `thread` and `turn` add to those requests, `answer` is
the client's decision, `before` is a command to run first, and `exec` has `codex exec` play the case.
"""

import re
from functools import reduce
from random import Random
from typing import Any, ClassVar

from emulators.dialects.codex.real import generator_calls, generator_hooks, generator_options
from emulators.real.conform.streams import Streams
from emulators.real.differential.cases import CaseGenerator, DrawnCase, combined
from emulators.types import Json

CALLS = 14
LAST = "last"
MODEL = "gpt-5.5"
#: What differs from run to run in a result, and the vendor's advice to the model.
UNSTABLE = re.compile(r"(Chunk ID|Wall time|Original token count): .*\n|(?<=escalated permissions).*")
ASKED = ("reason", "proposedExecpolicyAmendment", "availableDecisions")


class CodexGenerator(CaseGenerator):
    target = 500
    common: ClassVar[Json] = {
        "files": generator_calls.FILES,
        "env": generator_calls.ENVIRONMENT,
        "compare": ["$config/sessions/**/*.jsonl"],
    }

    def draw(self, random: Random) -> DrawnCase:
        commands = generator_calls.commands(random)
        calls = [generator_calls.call(random, commands) for _ in range(CALLS)]
        hooks = generator_hooks.draw(random) if random.random() < 0.35 else []
        return DrawnCase(generator_options.draw(random, commands) + hooks, calls)

    def commands(self, flags: list[Any], case: DrawnCase) -> Any:
        words = [flag for flag in flags if isinstance(flag, str)]
        chosen: Json = reduce(combined, (flag for flag in flags if isinstance(flag, dict)), {"before": []})
        before = [*generator_calls.LINKS, *chosen["before"]]
        if "exec" in chosen:
            if chosen.get("thread", {}).get("config", {}).get("bypass_hook_trust"):
                words.append("--dangerously-bypass-hook-trust")
            return [*before, {"cmd": ["codex", "exec", "--json", "-m", MODEL, *words, *chosen["exec"], "go"]}]
        hello = {"clientInfo": {"name": "differential", "version": "1"}, "capabilities": {"experimentalApi": True}}
        turn = {"threadId": "$thread", "input": [{"type": "text", "text": "go"}], **chosen.get("turn", {})}
        talk = [
            {"send": {"id": 1, "method": "initialize", "params": hello}},
            {"expect": {"id": 1, "result": {}}},
            {"send": {"id": 2, "method": "thread/start", "params": {"model": MODEL, **chosen.get("thread", {})}}},
            {"expect": {"id": LAST}},
        ]
        # A request may be refused, so the end of the turn and any error both lead to one last request.
        last = {"send": {"id": LAST, "method": "thread/loaded/list", "params": {}}}
        answers = [
            {
                "when": {"result": {"thread": {"id": "$>thread"}}},
                "do": {"send": {"id": 3, "method": "turn/start", "params": turn}},
            },
            {"when": {"method": "turn/completed"}, "do": last},
            {"when": {"error": {}}, "do": last, "times": 1},
        ]
        return [*before, {"cmd": ["codex", "app-server", *words], "talk": talk, "answer": answers + _answers(chosen)}]

    def verdicts(self, streams: Streams) -> list[Any]:
        """For each call: what the model is told, what the client is asked, and how each hook ends."""
        frames = [frame for stream in streams.values() for frame in stream if isinstance(frame, dict)]
        verdicts = []
        for result in (frame["payload"] for frame in frames if frame.get("type") == "response_item"):
            if result["type"].endswith("call_output"):
                told = UNSTABLE.sub("", str(result["output"]))
                verdicts.append([told, *filter(None, (_about(frame, result["call_id"]) for frame in frames))])
        return verdicts


def _answers(chosen: Json) -> list[Json]:
    """`amend` accepts each rule that is offered."""
    asked, decision = {"method": "$~requestApproval", "id": "$>request"}, chosen.get("answer", "accept")
    rows: list[tuple[Json, Any]] = [(asked, "accept" if decision == "amend" else decision)]
    if decision == "amend":
        amended = {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": "$prefix"}}
        rows.insert(0, (asked | {"params": {"proposedExecpolicyAmendment": "$>prefix"}}, amended))
    return [{"when": when, "do": {"send": {"id": "$request", "result": {"decision": one}}}} for when, one in rows]


def _about(frame: Json, call: str) -> Json | None:
    method, params = frame.get("method", ""), frame.get("params", {})
    if method.endswith("requestApproval") and params["itemId"] == call:
        return {"asked": {key: params[key] for key in ASKED if key in params}}
    if method == "hook/completed" and params["run"]["id"].endswith(call):
        return {key: params["run"][key] for key in ("eventName", "status")}
    return None


GENERATOR = CodexGenerator()
