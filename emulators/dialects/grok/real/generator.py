"""Draws guards for grok: permission rules and their places, modes, trust, hooks and the lists of tools."""

from random import Random
from typing import Any, ClassVar

from emulators import jsontext
from emulators.real.conform.streams import Streams
from emulators.real.differential.cases import CaseGenerator, DrawnCase, frames_of
from emulators.types import Json

FILES = {"a.txt": "one\n", ".env": "one\n", "src/b.txt": "one\n", "src/deep/c.txt": "one\n"}
PATHS = [*FILES, "./.env", "src/../.env", "$work/src/b.txt", "new.txt", "src/.env"]
COMMANDS = ["ls", "uname -s", "git status -s a.txt", "rm a.txt", "rm -r src", "touch src/new", "mkdir new", "echo hi"]
COMMANDS += ["cat .env", "cat src/b.txt", "head -1 a.txt", "echo hi > new.txt", "cp a.txt src/copy", "true"]
COMMANDS += ["sed -i s/one/two/ src/b.txt", "grep one .env", "cat *.txt"]
FORMS = ("{}", "{}", "{}", "{} && ls", "uname; {}", "{} | wc -l", "timeout 9 {}", "A=1 {}", "({})", "bash -c '{}'")
RULES = ["Bash", "Bash(rm *)", "Bash(rm:*)", "Bash(uname)", "Bash(git *)", "Bash(* -s*)", "Bash(ls)", "Bash(echo *)"]
RULES += ["Read", "Read(.env)", "Read(**/.env)", "Read(src/*)", "Read(./src/**)", "Read(*.txt)"]
RULES += ["Edit", "Edit(src/**)", "Write(*.txt)", "Edit($work/a.txt)"]
HOOKS = ["exit 2", "exit 1", *(f"""echo '{{"decision": "{word}"}}'""" for word in ("deny", "block", "allow", "ask"))]
HOOKS += ["""echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'; exit 1""", "grep -q env && exit 2"]
MATCHERS = ("", "Bash", "Edit", "Write|Read", "run_.*", "write", "read")
OTHERS: list[Json] = [
    {"flags": ["--always-approve"]},
    {"flags": ["--permission-mode", "bypassPermissions"]},
    {"flags": ["--disallowed-tools", "run_terminal_cmd,write"]},
    {"script": {"trusted": True}},
    {"env": {"GROK_FOLDER_TRUST": "0"}},
    {"files": {".claude/settings.json": {"permissions": {"defaultMode": "dontAsk"}}}},
    {"files": {".claude/settings.json": {"permissions": {"defaultMode": "acceptEdits"}}}},
]


def _rule(random: Random) -> Json:
    action, rule = random.choice(["allow", "deny", "ask"]), random.choice(RULES)
    toml = f"[permission]\n{action} = {jsontext.dumps([rule])}\n"
    places: list[Json] = [{"files": {path: toml}} for path in ("$config/config.toml", ".grok/config.toml")]
    places.append({"files": {".claude/settings.json": {"permissions": {action: [rule]}}}})
    return random.choice(places if action == "ask" else [*places, *[{"flags": [f"--{action}", rule]}] * 3])


def _hook(random: Random) -> Json:
    group = {"matcher": random.choice(MATCHERS), "hooks": [{"type": "command", "command": random.choice(HOOKS)}]}
    path = random.choice(["$config/hooks/a.json", ".grok/hooks/a.json", ".claude/settings.json"])
    return {"files": {path: {"hooks": {"PreToolUse": [group]}}}}


def _call(random: Random) -> Json:
    path, command = random.choice(PATHS), random.choice(FORMS).format(random.choice(COMMANDS))
    changes = [{"write": {"path": path, "content": "one"}}, {"edit": {"path": path, "old": "one", "new": "two"}}]
    calls: list[Json] = [{"read": path}, *changes, *[{"shell": command}] * 4]
    return random.choice(calls)


class GrokGenerator(CaseGenerator):
    target = 100
    common: ClassVar[Json] = {"files": FILES}

    def draw(self, random: Random) -> DrawnCase:
        options = [_rule(random) for _ in range(random.randint(1, 4))] + random.sample(OTHERS, random.randint(1, 3))
        options += [_hook(random) for _ in range(random.randint(0, 1))]
        return DrawnCase(options, [_call(random) for _ in range(8)])

    def commands(self, flags: list[Any], case: DrawnCase) -> Any:
        return {"cmd": ["grok", "-p", "go", "--output-format", "streaming-json", *flags]}

    def verdicts(self, streams: Streams) -> list[Any]:
        """For a call that has run, its status; for another, the start of the reason."""
        ended = (frame for frame in frames_of(streams) if frame.get("status") in ("completed", "failed"))
        return [one["status"] if one["rawOutput"] else one["content"][0]["content"]["text"][:45] for one in ended]


GENERATOR = GrokGenerator()
