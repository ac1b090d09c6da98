"""Draws approval modes, rules, hooks and calls, to compare qwen's verdicts with the emulator's."""

from random import Random
from typing import Any, ClassVar

from emulators.real.conform.streams import Streams
from emulators.real.differential.cases import CaseGenerator, DrawnCase, frames_of
from emulators.types import Json

FILES = {"a.txt": "one\n", "src/b.txt": "two\n", "secret.key": "three\n", "$home/out.txt": "four\n"}
#: Without it, qwen writes it into the file.
VERSIONED = {".qwen/settings.json": {"$version": 4}}
PATHS = ["a.txt", "src/b.txt", "secret.key", "$home/out.txt"]
COMMANDS = """ls; ls src; cat a.txt; head -n 1 secret.key; wc -l < secret.key; echo a > src/c.txt; echo a 2>&1
    ; touch made; git tag v1; ls > /dev/null; ls >/dev/null; mv src/b.txt f.txt; sed -n 1p secret.key; git branch
    ; mkdir -p src/d; rm -f gone.txt; git status; git log --oneline; git commit --allow-empty -qm x; uname
    ; A=1 git status; ls && touch made; cat a.txt | wc -l; uname || ls; git  status; cd src && cat b.txt; printf a
    ; grep one a.txt; find . -name a.txt; echo $(uname); sort a.txt; cp a.txt src/e.txt; /bin/ls; echo 'a && uname'"""
RULES = """Bash; Shell; run_shell_command; Bash(git *); Shell(git:*); Bash(git status); Shell(touch *); Bash(ls*); Read
    ; Bash(* a.txt); Shell(uname); Bash(git * -qm *); Read(./secret.key); Read(*.key); Read(**/*.txt); Read(~/**); Edit
    ; ReadFile(/src); Edit(/src/**); Write(src/*); WriteFile; Write; edit(new.txt); ListFiles; Bash(echo *; Bash(*)"""
MATCHERS = ["", "*", "Bash", "Shell|WriteFile", "^read", "file$", "Read", "write_file|", "(", "shell"]
ANSWERS = [
    "echo No. >&2; exit 2",
    "exit 2",
    "echo Broken. >&2; exit 1",
    """echo '{"decision": "block", "reason": "No."}'""",
    """echo '{"decision": "deny"}'; exit 1""",
    """echo '{"continue": false}'""",
    """echo '{"decision": "block", "hookSpecificOutput": {"permissionDecision": "allow"}}'""",
    """echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'""",
    """echo '{"decision": "ask"}'""",
    "echo '{broken'",
]


def _one_of(random: Random, listed: str) -> str:
    return random.choice(listed.split(";")).strip()


def _rule(random: Random) -> Json:
    rule, kind = _one_of(random, RULES), random.choice(["allow", "allow", "ask", "deny"])
    if kind != "ask" and random.random() < 0.3:
        return {"flags": [f"--{'allowed' if kind == 'allow' else 'exclude'}-tools={rule}"]}
    return {"files": {f"{random.choice(['$config', '.qwen'])}/settings.json": {"permissions": {kind: [rule]}}}}


def _hook(random: Random) -> Json:
    hook = {"type": "command", "command": f"cat > /dev/null; {random.choice(ANSWERS)}; sleep 0.05"}
    groups = [{"matcher": random.choice(MATCHERS), "hooks": [hook]}]
    return {"files": {f"{random.choice(['$config', '.qwen'])}/settings.json": {"hooks": {"PreToolUse": groups}}}}


def _call(random: Random) -> Json:
    path = random.choice(["new.txt", "src/new.txt", "$home/new.txt"])
    others: list[Json] = [{"read": random.choice(PATHS)}, {"write": {"path": path, "content": "new"}}]
    return {"shell": _one_of(random, COMMANDS)} if random.random() < 0.65 else random.choice(others)


class QwenGenerator(CaseGenerator):
    target = 300
    common: ClassVar[Json] = {"files": FILES | VERSIONED}

    def draw(self, random: Random) -> DrawnCase:
        mode = random.choice(["default", "default", "plan", "auto-edit", "auto", "yolo"])
        options: list[Json] = [{"flags": [f"--approval-mode={mode}"]}, {"flags": ["--allowed-tools=Shell(true)"]}]
        options += [_rule(random) for _ in range(random.randint(1, 5))]
        options += [_hook(random) for _ in range(random.choice([0, 0, 1, 2]))]
        calls = {str(call): call for call in (_call(random) for _ in range(20))}
        return DrawnCase(options, list(calls.values()))

    def commands(self, flags: list[Any], case: DrawnCase) -> Any:
        return {"cmd": ["qwen", *flags, "-o", "stream-json", "-p", "go"]}

    def verdicts(self, streams: Streams) -> list[Any]:
        frames = frames_of(streams)
        denied = {one["tool_use_id"] for frame in frames for one in frame.get("permission_denials", [])}
        results = (frame["message"]["content"][0] for frame in frames if frame["type"] == "user")
        return ["refused" if one["tool_use_id"] in denied else "failed" if one["is_error"] else "ok" for one in results]


GENERATOR = QwenGenerator()
