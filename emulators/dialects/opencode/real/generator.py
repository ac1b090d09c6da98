"""Draws rules, agents, plugins and calls for opencode, and reads its verdicts."""

import json
import re
from random import Random
from typing import Any, ClassVar

from emulators.dialects.opencode.real import samples
from emulators.real.conform.streams import Streams
from emulators.real.differential.cases import CaseGenerator, DrawnCase, combined
from emulators.types import Json

CALLS = 30
FILE_LAYERS = ("$config/opencode.json", "opencode.json", "opencode.jsonc", ".opencode/opencode.json", "$root/own.json")
CONTENT = "OPENCODE_CONFIG_CONTENT"
REPLIES = ({"reply": "once"}, {"reply": "always"}, {"reply": "reject", "message": "No."}, {"reply": "reject"})
#: They need ripgrep, so only whether they were allowed is compared.
SEARCHES = ("glob", "grep", "skill")
REFUSED = "The user "
#: A turn goes on after a rejection, so that it gives many verdicts.
BASE = {"$config/config.json": {"experimental": {"continue_loop_on_deny": True}}}


class OpencodeGenerator(CaseGenerator):
    """A case's `flags` are words for `run`, or else objects: `session`, `prompt` and `replies` for `serve`."""

    target = 500
    common: ClassVar[Json] = {"files": samples.FILES | BASE}

    def draw(self, random: Random) -> DrawnCase:
        options = [_layer(random, _config(random)) for _ in range(random.randint(2, 5))]
        options += [_plugin(random, name) for name in "ab" if random.random() < 0.3]
        options += [_agent_file(random, name) for name in ("helper", "build") if random.random() < 0.25]
        if random.random() < 0.25:
            odd = random.choice(samples.ODD_PERMISSIONS) if random.random() < 0.3 else None
            options.append({"env": {"OPENCODE_PERMISSION": odd or json.dumps(_permission(random))}})
        if random.random() < 0.1:
            options.append({"git": False})
        if random.random() < 0.05:
            options.append({"env": {random.choice(["OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_PURE"]): "1"}})
        if random.random() < 0.5:
            server = {"type": "local", "command": ["$mcp"]}
            switch = random.choice([{}, {}, {}, {"enabled": False}, {"disabled": True}])
            options.append(_layer(random, {"mcp": {"calc": server | switch}}))
        options += _client(random)
        calls = [_call(random) for _ in range(CALLS)]
        return DrawnCase(options, calls + [calls[-1]] * random.choice([0, 0, 3]))

    def commands(self, flags: list[Any], case: DrawnCase) -> Any:
        given: Json = {key: value for flag in flags if isinstance(flag, dict) for key, value in flag.items()}
        if "replies" not in given:
            words = [flag for flag in flags if isinstance(flag, str)]
            return {"cmd": ["opencode", "run", "--format", "json", "--title", "Test", *words, "go"]}
        prompt = {"parts": [{"type": "text", "text": "go"}], **given.get("prompt", {})}
        session = {"title": "Test", **given.get("session", {})}
        answers = [
            {
                "when": {"type": "permission.asked", "properties": {"id": "$>id", "permission": f"$~{name}"}},
                "do": {"http": {"to": "POST $url/permission/$id/reply", "body": reply}},
            }
            for name, reply in given["replies"].items()
        ]
        talk = [
            {"expect": r"listening on (?P<url>\S+)"},
            {"listen": "GET $url/event"},
            {"expect": {"type": "server.connected"}},
            {"http": {"to": "POST $url/session", "body": session, "expect": {"id": "$>session"}}},
            {"http": {"to": "POST $url/session/$session/prompt_async", "body": prompt}},
            {"expect": {"type": "session.idle", "properties": {"sessionID": "$session"}}},
            {"signal": "SIGTERM"},
        ]
        return {"cmd": "opencode serve --port 0", "answer": answers, "talk": talk}

    def verdicts(self, streams: Streams) -> list[Any]:
        """For each call what was asked and how it ended. The last also has stderr, where `run` names what it asked."""
        calls: dict[str, Json] = {}
        for frame in (frame for frames in streams.values() for frame in frames if isinstance(frame, dict)):
            inner = frame.get("properties", frame)
            if frame.get("type") == "permission.asked":
                asked = [inner[key] for key in ("permission", "patterns", "always")]
                calls.setdefault(inner["tool"]["callID"], {}).setdefault("asked", []).append(asked)
            elif inner.get("part", {}).get("state", {}).get("status") in ("completed", "error"):
                calls.setdefault(inner["part"]["callID"], {}).update(_ending(inner["part"]))
        said = [line for name, lines in streams.items() if name.startswith("stderr") for line in lines]
        verdicts = list(calls.values()) or [{}]
        verdicts[-1]["stderr"] = said
        return verdicts


def _ending(part: Json) -> Json:
    text = re.sub(r"(ses|tool)_\w{26}", "ID", part["state"].get("error", part["state"].get("output", "")))
    if part["tool"] in SEARCHES and not text.startswith(REFUSED):
        return {"tool": part["tool"]}
    # A command's two streams are read apart, so their order is not fixed.
    return {"tool": part["tool"], part["state"]["status"]: sorted(text.split("\n")) if part["tool"] == "bash" else text}


def _action(random: Random) -> str:
    return random.choice(["allow", "allow", "ask", "ask", "deny"])


def _permission(random: Random) -> Json:
    found: Json = {}
    for name in random.choices(samples.NAMES, k=random.randint(1, 4)):
        found[name] = _action(random)
        if name in samples.PATTERNS and random.random() < 0.8:
            patterns = random.choices(samples.PATTERNS[name], k=random.randint(1, 6))
            found[name] = {pattern: _action(random) for pattern in ["*"] * random.randint(0, 1) + patterns}
    return found


def _guards(random: Random) -> Json:
    """The part of a config, or of an agent, that holds rules."""
    found: Json = {"permission": _permission(random) if random.random() < 0.95 else _action(random)}
    if random.random() < 0.25:
        found["tools"] = _switches(random)
    return found


def _switches(random: Random) -> Json:
    return {name: random.random() < 0.4 for name in random.choices(samples.NAMES, k=2)}


def _config(random: Random) -> Json:
    agent = random.choice(["build", "build", "plan", "general", "explore", "helper"])
    choices: list[Json] = [
        *[_guards(random)] * 10,
        *[{"agent": {agent: _guards(random)}}] * 4,
        {"mode": {agent: _guards(random)}},
        {"permission": {"bash": {"*": "{env:ACTION}", "git *": "{file:$root/action.txt}"}}},
        {"experimental": {"primary_tools": [random.choice(["bash", "edit"])]}},
        {"default_agent": "plan"},
        {"subagent_depth": random.choice([0, 2])},
        {"skills": {"paths": ["$root/skills"]}},
    ]
    return random.choice(choices)


def _layer(random: Random, config: Json) -> Any:
    """Without `$schema`, opencode would write one into the file."""
    layer, config = random.choice([*FILE_LAYERS, CONTENT]), {"$schema": "any", **config}
    option: Json = {"files": {"$root/action.txt": "allow\n"}, "env": {"ACTION": "ask"}}
    if layer == "$root/own.json":
        option["env"]["OPENCODE_CONFIG"] = layer
    return combined(option, {"env": {layer: json.dumps(config)}} if layer == CONTENT else {"files": {layer: config}})


def _plugin(random: Random, name: str) -> Json:
    hooks = ", ".join(random.sample(samples.HOOKS, 3))
    text = f'const NAME = "{name}";\nconst P = async () => ({{ {hooks} }});\n{random.choice(samples.EXPORTS)}\n'
    folder = random.choice([".opencode/plugins", ".opencode/plugin", "$config/plugins", "$root/named"])
    option: Json = {"files": {f"{folder}/{name}.js": text}}
    return combined(option, _layer(random, {"plugin": [f"{folder}/{name}.js"]})) if "named" in folder else option


def _agent_file(random: Random, name: str) -> Json:
    fields = [f"{key}: {json.dumps(value)}" for key, value in _guards(random).items()]
    fields += random.choice([[], ["mode: subagent"] if name == "helper" else [], ["description: Helps"]])
    folder = random.choice([".opencode/agents", ".opencode/agent", "$config/agents"])
    return {"files": {f"{folder}/{name}.md": "\n".join(["---", *fields, "---", "Help.\n"])}}


def _client(random: Random) -> list[Json]:
    """Only `serve` shows what an "always" would cover, and a subagent's calls. `run` shows how a config is refused."""
    if random.random() < 0.3:
        flags = [["--auto"], ["--agent", random.choice(["plan", "helper", "explore"])], ["--dir", "src"], ["--pure"]]
        options: list[Json] = [{"flags": words} for words in flags if random.random() < 0.3]
        return options + [_layer(random, random.choice(samples.ODD_CONFIGS))] * (random.random() < 0.3)
    rules = [{"permission": "bash", "pattern": random.choice(samples.COMMAND_PATTERNS), "action": _action(random)}]
    rules.append({"permission": random.choice(samples.NAMES), "pattern": "*", "action": _action(random)})
    prompt = random.choice([{"agent": "plan"}, {"tools": _switches(random)}])
    options = [{"flags": [one]} for one in ({"session": {"permission": rules}}, {"prompt": prompt})]
    replies = {name: random.choice(REPLIES) for name in ("bash", "external", "edit", "")}
    return [option for option in options if random.random() < 0.3] + [{"flags": [{"replies": replies}]}]


def _call(random: Random, depth: int = 0) -> Json:
    kind, path = random.random(), random.choice(samples.PATHS)
    if kind < 0.5:
        return {"shell": _line(random)}
    if kind < 0.65:
        return {"read": path}
    if kind < 0.73:
        return {"write": {"path": path, "content": "one\n"}}
    if kind < 0.8:
        return {"edit": {"path": path, "old": "one", "new": "one more"}}
    if kind < 0.93 or depth > 1:
        return {"tool": random.choice(samples.OTHER_CALLS)}
    steps = [*(_call(random, depth + 1) for _ in range(3)), {"say": "Did it."}]
    name = random.choice(["general", "explore", "helper"])
    return {"subagent": {"name": name, "task": f"Task {random.randrange(10**6)}", "steps": steps}}


def _line(random: Random) -> str:
    line = random.choice(samples.LINES)
    commands = random.choices(samples.COMMANDS, k=2)
    return line.format(*(command.format(*random.choices(samples.ARGUMENTS, k=2)) for command in commands))


GENERATOR = OpencodeGenerator()
