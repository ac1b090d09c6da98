"""Draws guards for copilot: its permission flags and rules, and hooks that decide."""

from random import Random
from typing import Any, ClassVar

from emulators import jsontext
from emulators.real.conform.streams import Streams
from emulators.real.differential.cases import CaseGenerator, DrawnCase, frames_of
from emulators.types import Json

FILES = {"a.txt": "one\n", ".env": "one\n", "src/b.txt": "one\n", "$root/out/c.txt": "one\n"}
PATHS = ["a.txt", ".env", "src/b.txt", "src/new.txt", "src/../.env", "../out/c.txt", "../out/new.txt"]
COMMANDS = ["ls", "cat a.txt", "cat ../out/c.txt", "touch made", "touch ../out/made", "rm -f made", "rm -rf src/old"]
COMMANDS += ["git status", "git add a.txt", "git -C src status", "echo hi > made", "mkdir -p d", "cd src", "sleep 0"]
COMMANDS += ["X=1 touch made", "echo $(ls)", "echo $(touch made)", "bash -c 'touch made'", "sort -o made a.txt"]
COMMANDS += ["grep one ../out/c.txt", "cat ~/absent", "cat $HOME/absent", "'rm' -f made", "ls 2>/dev/null"]
COMMANDS += ["cd ../out", "ls | wc -l"]
RULES = ["shell", "write", "read", "shell(touch)", "shell(rm)", "shell(rm -f:*)", "shell(git:*)", "shell(git add)"]
RULES += ["shell(touch made)", "shell(cat:*)", "shell(ls)", "shell(echo)", "shell(mkdir:*)", "shell(git status)"]
RULES += ["write(.env)", "write(src/b.txt)", "write($work/a.txt)", "write(src)", "write(*.txt)", "read(.env)"]
FLAGS = [["--allow-all-tools"], ["--allow-all-paths"], ["--yolo"], ["--add-dir", "../out"], ["--excluded-tools=edit"]]
ANSWERS: dict[str, list[Json]] = {
    "preToolUse": [{"permissionDecision": decision} for decision in ("allow", "deny", "ask")],
    "PreToolUse": [{"hookSpecificOutput": {"permissionDecision": "deny"}}, {"decision": "block"}],
    "permissionRequest": [{"behavior": "allow"}, {"behavior": "deny"}],
}


def _hook(random: Random) -> Json:
    event = random.choice(list(ANSWERS))
    command = random.choice(["exit 1", "exit 2", *[f"echo '{jsontext.dumps(random.choice(ANSWERS[event]))}'"] * 4])
    matcher = random.choice(["bash", "edit|create", "view", "Bash", "Edit"])
    hooks = {event: [{"type": "command", "bash": command, "matcher": matcher}]}
    return {"files": {f"{random.choice(['$config', '.github'])}/hooks/a.json": {"version": 1, "hooks": hooks}}}


def _call(random: Random) -> Json:
    path, joined = random.choice(PATHS), random.choice([" && ", "; ", " || "]).join(random.sample(COMMANDS, 2))
    calls: list[Json] = [{"shell": command} for command in (*random.sample(COMMANDS, 3), joined)]
    return random.choice([*calls, {"read": path}, {"write": {"path": path, "content": "two\n"}}])


class CopilotGenerator(CaseGenerator):
    target = 300
    common: ClassVar[Json] = {"files": FILES}

    def draw(self, random: Random) -> DrawnCase:
        chosen = random.sample([*FLAGS, ["--trust-folder"]], random.randint(0, 2))
        options: list[Json] = [{"flags": flags} for flags in chosen]
        for flag, most in (("--allow-tool", 4), ("--deny-tool", 2)):
            options += [{"flags": [f"{flag}={rule}"]} for rule in random.sample(RULES, random.randint(0, most))]
        options += [_hook(random) for _ in range(random.randint(0, 2))]
        return DrawnCase(options, [_call(random) for _ in range(15)])

    def commands(self, flags: list[Any], case: DrawnCase) -> Any:
        return {"cmd": ["copilot", "-p", "go", "--output-format", "json", *flags]}

    def verdicts(self, streams: Streams) -> list[Any]:
        ended = (frame["data"] for frame in frames_of(streams) if frame["type"] == "tool.execution_complete")
        return [data.get("error", {}).get("code", "ran") for data in ended]


GENERATOR = CopilotGenerator()
