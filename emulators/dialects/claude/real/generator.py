"""Draws claude's rules, their sources, modes, hooks and clients, and reads its verdicts from its frames."""

import re
from random import Random
from typing import Any, ClassVar

from emulators.dialects.claude.real import generator_calls, generator_hooks, generator_settings
from emulators.real.conform.streams import Streams
from emulators.real.differential.cases import CaseGenerator, DrawnCase
from emulators.types import Json

CALLS = 25
MODES = {"default": 8, "acceptEdits": 6, "dontAsk": 2, "bypassPermissions": 3, "plan": 0.6, "auto": 0.6}
STREAMS = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
#: How the client answers each request. A case names one in the variable `CLIENT`.
ANSWERS: dict[str, Json] = {
    "denies": {"behavior": "deny", "message": "Not that."},
    "allows": {"behavior": "allow"},
    "remembers": {"behavior": "allow", "updatedPermissions": "$suggested"},
}
#: A message is compared up to the first of these. What follows is the vendor's advice.
ADVICE = re.compile(
    r"(?<!multiple operations)\.( |$|<)|\n\n|\nThe tool input| — |, which | for this session| \(empty|"
    r"(?<=app must approve)|(?<=in a compound command)|(?<=runs git)|(?<=cat failed)|(?<=safety check)|"
    r"(?<=changes in this command)|(?<=shell -c script)"
)
REQUEST_FIELDS = ("permission_suggestions", "blocked_path", "decision_reason_type", "matched_ask_rule")


class ClaudeGenerator(CaseGenerator):
    target = 2000
    common: ClassVar[Json] = {"files": generator_calls.FILES, "env": {"IS_SANDBOX": "1"}}

    def draw(self, random: Random) -> DrawnCase:
        favourites = [generator_calls.simple_command(random) for _ in range(5)]
        options = [_rule(random, favourites) for _ in range(random.randint(1, 9))]
        mode, client = random.choices(list(MODES), list(MODES.values()))[0], random.choice(list(ANSWERS))
        chances: list[tuple[float, Json]] = [
            (0.85, {"flags": ["--permission-mode", mode]}),
            (0.6, {"flags": ["--permission-prompt-tool", "stdio"], "env": {"CLIENT": client}}),
            (0.15, {"flags": ["--add-dir", "$root/other"]}),
            (0.1, {"env": {"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}}),
            (0.05, {"flags": ["--model", "claude-sonnet-4-5"]}),
            (0.7, {"flags": ["--mcp-config", {"mcpServers": {"calc": {"command": "$mcp"}}}]}),
            (0.7, {"flags": ["--tools", "Bash,Read,Write,Edit,Glob,Grep"]}),
        ]
        options += [option for chance, option in chances if random.random() < chance]
        options += generator_settings.draw(random) + generator_hooks.draw(random)
        if any("PermissionRequest" in str(option) for option in options):  # such a hook would race with the client
            options = [option for option in options if "CLIENT" not in option.get("env", {})]
        return DrawnCase(options, [generator_calls.call(random, favourites) for _ in range(CALLS)])

    def commands(self, flags: list[Any], case: DrawnCase) -> Any:
        client = next(filter(None, (option.get("env", {}).get("CLIENT") for option in case.options)), "denies")
        asked: Json = {"type": "control_request", "request_id": "$>id"}
        answers = [(asked | {"request": {"permission_suggestions": "$>suggested"}}, ANSWERS[client])]
        answers.append((asked, ANSWERS["allows" if client == "allows" else "denies"]))
        session = {
            "cmd": ["claude", "-p", *STREAMS, *flags],
            "answer": [{"when": when, "do": {"send": _response(answer)}} for when, answer in answers],
            "talk": [
                {"send": {"type": "user", "message": {"role": "user", "content": "go"}}},
                {"expect": {"type": "result"}},
            ],
        }
        return [{"cmd": ["sh", "-c", generator_calls.LINKS]}, session]

    def verdicts(self, streams: Streams) -> list[Any]:
        """For each call: the decision and its source, what the client was asked, and the start of a refusal."""
        found: list[Json] = []
        asked: Json = {}
        for frame in (
            it for name in streams if name.startswith("stdout") for it in streams[name] if isinstance(it, dict)
        ):
            if (request := frame.get("request", {})).get("subtype") == "can_use_tool":
                asked = {key: request[key] for key in REQUEST_FIELDS if key in request}
                asked["reason"] = _opening(request.get("decision_reason"))
            elif frame.get("type") == "user" and "tool_result" in str(frame["message"]["content"][:1]):
                block, meta = frame["message"]["content"][0], frame.get("tool_result_meta", [{}])[0]
                decision = meta.get("permission_decision", {})
                message = None if decision.get("decision") == "accept" else _opening(block["content"])
                found.append({"decision": decision, "asked": asked, "message": message})
                asked = {}
        return found


def _rule(random: Random, favourites: list[str]) -> Json:
    text, behavior = generator_calls.rule(random, favourites), random.choice(("allow", "allow", "deny", "deny", "ask"))
    if behavior != "ask" and random.random() < 0.3 and text.count(")") < 2:
        return {"flags": ["--allowedTools" if behavior == "allow" else "--disallowedTools", text]}
    return generator_settings.place(random, {"permissions": {behavior: [text]}})


def _response(answer: Json) -> Json:
    return {"type": "control_response", "response": {"subtype": "success", "request_id": "$id", "response": answer}}


def _opening(message: object) -> str:
    return ADVICE.split(str(message or "").removeprefix("<tool_use_error>").removesuffix("</tool_use_error>"))[0]


GENERATOR = ClaudeGenerator()
