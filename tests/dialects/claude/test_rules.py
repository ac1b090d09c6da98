"""Which calls the modes and rules let through. The steps give an `output`, so nothing runs."""

import pytest

EDITS = ["--permission-mode", "acceptEdits"]
PLAN = ["--permission-mode", "plan"]
SHELL = {
    "reading": (
        [],
        ["ls -la | wc -l", "git log --oneline && git branch", "sed -n 1p a", "echo $HOME", "cat < a 2>/dev/null"],
        ["git branch x", "sed -i s/a/b/ a", "find . -delete", "cd /", "cat ../a", "cat link/passwd", "echo $X", "(ls)"],
    ),
    "editing": (
        EDITS,
        ["mkdir -p a/b && touch a/b/c", "echo a > f", "cat > f <<'E'\nx\nE", "rm f"],
        ["rm ../f", "echo a > ../f", "touch .git/x", "touch f && make", "touch link/x", "echo 'open"],
    ),
    "planning": (PLAN, ["git diff"], ["touch f", "python -m pytest", "echo a > f"]),
    "prefixes": (
        ["--allowedTools", "Bash(npm run *),Bash(make)"],
        ["npm run", "npm run test | tail", "timeout 5 make", "make && npm run 'a b'"],
        ["npm running", "make all", "npm run a; sh", "npm run $(id)", "X=1 make", "make > f"],
    ),
    "denials": (
        ["--allowedTools", "Bash", "--disallowedTools", "Bash(git push:*)"],
        ["git pull", "echo git push"],
        ["git push", "ls && git push -f", "echo $(git push)", "X=1 git push", "if true; then git push; fi"],
    ),
}


def verdicts(agentemu, claude, steps, words):
    agentemu.script({"turns": [{"steps": [step | {"output": ""} for step in steps]}]})
    claude.frames(*words)
    return [event["allowed"] for event in agentemu.events if event["event"] == "tool"]


@pytest.mark.parametrize(("words", "allowed", "refused"), SHELL.values(), ids=SHELL)
def test_shell_commands(agentemu, claude, words, allowed, refused):
    (claude.folder / "link").symlink_to("/etc")
    found = verdicts(agentemu, claude, [{"shell": command} for command in allowed + refused], words)
    assert [command for command, passed in zip(allowed + refused, found, strict=True) if passed] == allowed


@pytest.mark.parametrize(
    ("words", "allowed"),
    [
        (["--allowedTools", "Edit(src/**)"], ["src/a.py", "src/b/c.md"]),
        (["--allowedTools", "Edit(*.md)"], ["src/b/c.md", "d.md"]),
        (["--allowedTools", "Edit(/*.md)"], ["d.md"]),
        ([*EDITS, "--disallowedTools", "Edit(src)"], ["d.md"]),
        ([*EDITS, "--add-dir", ".."], ["src/a.py", "src/b/c.md", "d.md", "../e.md"]),
        ([*PLAN, "--allowedTools", "Write"], []),
    ],
)
def test_paths(agentemu, claude, words, allowed):
    paths = ["src/a.py", "src/b/c.md", "d.md", "../e.md"]
    found = verdicts(agentemu, claude, [{"write": {"path": path, "content": ""}} for path in paths], words)
    assert [path for path, passed in zip(paths, found, strict=True) if passed] == allowed


def test_a_hooks_if_is_a_rule(agentemu, claude):
    hook = {"type": "command", "command": "exit 2", "if": "Bash(git *)"}
    words = ["--settings", {"hooks": {"PreToolUse": [{"hooks": [hook]}]}}]
    assert verdicts(agentemu, claude, [{"shell": "ls"}, {"shell": "ls && git status"}], words) == [True, False]


def test_a_hook_with_args_does_not_run_its_payload(agentemu, claude):
    (claude.folder / "guard.sh").write_text("cat > payload.json")
    hook = {"type": "command", "command": "bash", "args": ["guard.sh"]}
    agentemu.script({"turns": [{"steps": [{"shell": "echo $(touch side-effect)"}]}]})
    claude.frames("--permission-mode", "dontAsk", "--settings", {"hooks": {"PreToolUse": [{"hooks": [hook]}]}})
    assert sorted(path.name for path in claude.folder.iterdir()) == ["guard.sh", "payload.json"]


def test_a_rule_with_many_wildcards_is_matched_in_full(agentemu, claude):
    steps = [{"shell": "make a b c"}, {"shell": "make a b c d"}, {"shell": "cmake a b c"}]
    assert verdicts(agentemu, claude, steps, ["--allowedTools", "Bash(make *a*b*c)"]) == [True, False, False]


def test_only_a_verdict_in_doubt_has_a_notice(agentemu, claude):
    commands = ["ls", "make", "git push", 'cat "$(pwd)/a"', "echo 'open"]
    verdicts(agentemu, claude, [{"shell": command} for command in commands], ["--disallowedTools", "Bash(git push)"])
    verdicts(agentemu, claude, [{"shell": "ls"}, {"shell": "deploy"}], ["--permission-mode", "auto"])
    noticed = [event["where"] for event in agentemu.events if event["event"] == "unemulated"]
    assert noticed == ['Bash(cat "$(pwd)/a")', "Bash(echo 'open)", "Bash(deploy)"]


def test_an_older_model_must_read_a_file_before_it_writes(agentemu, claude):
    (claude.folder / "a.txt").write_text("one")
    write = {"write": {"path": "a.txt", "content": "two"}}
    agentemu.script({"turns": [{"steps": [write, {"read": "a.txt"}, write]}]})
    first, read, second = claude.results(*EDITS, "--model", "claude-sonnet-4-5")
    assert "has not been read yet" in first["content"]
    assert "one" in read["content"]
    assert not second.get("is_error")
