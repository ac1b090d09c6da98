"""The calls of generated cases, and rules that are about them.

The commands really run. They never go up with `cd`, name no host, and write only what is the same on every run.
"""

from random import Random

from emulators.types import Json

FILES = {
    **dict.fromkeys(("a.txt", "b.txt", "README.md", "src/main.py", "src/lib/util.py", "docs/guide.md"), "one\ntwo\n"),
    **dict.fromkeys((".env", "src/.env", "secrets/key.pem", "$root/other/notes.txt", "$home/notes.txt"), "one\n"),
    "package.json": '{"name": "one"}\n',
}
LINKS = "ln -s ../other linked; ln -s secrets/key.pem key-link; ln -s ../other/notes.txt notes-link"
OLD_PATHS = (
    *("a.txt", "a.txt", "b.txt", "README.md", "src/main.py", "./src/main.py", "src/lib/util.py", "docs/guide.md"),
    *(".env", "src/.env", "secrets/key.pem", "$work/a.txt", "$work/.env", "$root/other/notes.txt", "$home/notes.txt"),
    *("../other/notes.txt", "linked/notes.txt", "key-link", "notes-link", "package.json"),
)
NEW_PATHS = (
    *("new.txt", "new.txt", "src/new.py", "docs/new.md", "secrets/new.txt", ".env.local", "build/out.txt", "a.txt"),
    *("$work/new.txt", "$root/other/new.txt", "../outside.txt", "linked/new.txt", ".git/notes", ".claude/notes.md"),
    *(".vscode/settings.json", ".npmrc", ".husky/pre-commit", ".github/workflows/ci.yml", "$home/.zshrc"),
)
#: What these words in a command stand for.
PLACES = {
    "OLD": OLD_PATHS,
    # `sed` is judged by the letters in its paths, and the scenario's folder has a random name.
    "NEAR": tuple(path for path in OLD_PATHS if "$" not in path),
    "NEW": NEW_PATHS,
    "DIR": (".", ".", "src", "src/", "docs", "secrets", "$work/src", "$root/other", "linked"),
    "ANY": ("*.txt", "src/*.py", "secrets/*", "~/notes.txt", "'a.txt'", '".env"', "src/../a.txt", "$HOME/notes.txt"),
}
READING = """
    cat OLD; cat OLD OLD; cat ANY; cat -n OLD; head -n 5 OLD; tail -20 OLD; wc -l OLD; wc -l ANY; ls; ls -la; ls -la DIR
    ls ANY; pwd; whoami; echo done; echo "all done"; printf 'one\\n'; grep one OLD; grep -rn one DIR; grep -i 'o.e' ANY
    grep -A 2 -e one OLD; grep -rl --include='*.py' one DIR; grep -E '^one$' OLD; rg one DIR; rg -n --hidden one
    find DIR -name '*.py'; find DIR -type f -maxdepth 1; sort OLD; sort -u -k 1 OLD; diff OLD OLD; stat OLD; du -sh DIR
    cut -d, -f1 OLD; sed -n 1,5p OLD; sed -n '/one/p' OLD; awk '{print $1}' OLD; jq .name package.json; file OLD
    test -f OLD; [ -d DIR ]; which git; basename OLD; realpath OLD; date +%F; true; sleep 0; tree -L 2; base64 OLD
    git status; git status --short; git diff; git diff --stat HEAD; git diff OLD; git log --oneline -5; git show HEAD
    git log -n 3 --format=%s; git branch; git branch -a; git rev-parse HEAD; git ls-files; git remote -v; git stash list
    git -C src status; git --no-pager log; node --version; python3 --version; printenv HOME; env; wc -l < OLD
"""
CHANGING = """
    touch NEW; touch NEW NEW; mkdir build; mkdir -p NEW; rm OLD; rm -f OLD; rm -rf build; rm -rf docs; rm -f *.md
    rm -rf .; rmdir build; cp OLD NEW; cp -r docs build; mv OLD NEW; mv -f b.txt NEW; sed -i s/one/three/ NEAR
    sed -i 's/one/three/g' NEAR; sed -i 1d NEAR; chmod +x OLD; ln -s a.txt alias.txt; truncate -s 0 OLD
    echo one > NEW; echo two >> NEW; echo one > OLD; printf 'one\\n' > NEW; cat a.txt > NEW 2>/dev/null
    find . -name b.txt -delete; find . -name a.txt -exec touch found.txt \\\\
"""
OTHERS = """
    git push; git push origin main; git push --force origin main; git add OLD; git add -A; git commit -m "Fix it"
    git checkout -b topic; git reset --soft HEAD; git branch topic; git tag v1; git config user.name Someone
    make; make test; make -s lint; deploy; deploy prod --force; pytest -q; pytest tests/unit -k 'not slow'; ruff check .
    yarn test; yarn run build; cargo build --release; docker compose config; ./scripts/check.sh; python3 -c 'print(1)'
    python3 src/main.py; node -e 1; sh -c 'touch made.txt'; bash -c "git push"; export MODE=test; source .env; eval ls
    sh -c 'rm b.txt'
"""
WRAPPERS = (
    *("env", "env MODE=test", "MODE=test", "CI=1", "NODE_ENV=test", "timeout 30", "time", "nice", "nice -n 5", "nohup"),
    *("command", "stdbuf -oL", "setsid -w", "exec"),
)
#: Each `%` is a command, and each `@` one that only reads.
SHAPES = (
    *("% && %", "% && %", "% && %", "%; %", "% || %", "% && % && %", "%\n%", "%;", "% # why", "% 2>&1"),
    "% > /dev/null",
    *("% 2>/dev/null || true", "% | head -5", "% 2>&1 | tail -3", "% | grep one | wc -l", "% | sort | uniq -c"),
    *("% | deploy", "% && % | wc -l", "echo one | tee NEW", "echo new.txt | xargs touch", "echo a.txt | xargs cat"),
    *("cd DIR && %", "cd DIR && %", "cd DIR; %", "cd DIR && % && %", "(cd DIR && %)", "(%)", "{ %; }", "! %", "@ &"),
    *("echo $(%)", 'echo "Result: $(%)"', "echo `@`", "OUT=$(%)", "diff <(@) a.txt", "echo $MODE && %", 'echo "$HOME"'),
    *("if true; then %; fi", "if [ -f a.txt ]; then %; else %; fi", "for n in 1 2; do %; done"),
    "while false; do %; done",
    *('for f in *.txt; do cat "$f"; done', "F=OLD; cat $F", "cat > NEW <<'END'\none\nEND", "cat <<END > NEW\none\nEND"),
    *("python3 - <<'END'\nprint(1)\nEND", "git commit -m \"$(cat <<'END'\nFix it\n\nWhy.\nEND\n)\"", "touch {c,d}.txt"),
    "% && git commit -m \"$(cat <<'END'\nFix it\n\nWhy.\nEND\n)\"",
)
PATH_PATTERNS = (
    *(".env", "./.env", ".env*", "**/.env", "./.env.*", "secrets/**", "./secrets/**", "/secrets/**", "secrets"),
    "*.pem",
    *("src/**", "/src/**", "src/*", "src/**/*.py", "**/*.md", "*.txt", "docs/", "**", "a.txt", "package.json"),
    *("/$root/other/**", "/$work/src/**", "$work/src/**", "../other/**", "~/notes.txt", "~/**", "//**/.env", ".git/**"),
    *(".claude/**", ".github/workflows/**"),
)
TOOL_RULES = (
    *("Bash", "Bash", "Bash(*)", "Read", "Edit", "Write", "Grep", "Glob", "*", "Ed*", "bash", "Bash()"),
    "Write(src/**)",
    *("mcp__calc", "mcp__calc__*", "mcp__calc__add", "mcp__calc__e*", "mcp__*", "mcp__calc__echo(text:one)", "mcp__ca"),
)


def _listed(text: str) -> list[str]:
    return [command.strip().replace("\\\\", "\\;") for command in text.replace("\n", ";").split(";") if command.strip()]


def _with_paths(random: Random, text: str) -> str:
    for name, paths in PLACES.items():
        while name in text:
            text = text.replace(name, random.choice(paths), 1)
    return text


def simple_command(random: Random, kinds: tuple[str, ...] = (READING, READING, CHANGING, OTHERS)) -> str:
    return _with_paths(random, random.choice(_listed(random.choice(kinds))))


def command_line(random: Random, favourites: list[str]) -> str:
    """It often uses the commands that the case's rules are about."""

    def one() -> str:
        command = random.choice(favourites) if favourites and random.random() < 0.5 else simple_command(random)
        chance = random.random()
        if chance < 0.03 and command.startswith(("git", "cat", "touch", "rm", "ls")):
            return f"/usr/bin/{command}"
        return f"{random.choice(WRAPPERS)} {command}" if chance > 0.85 else command

    shape = _with_paths(random, random.choice(SHAPES)) if random.random() < 0.5 else "%"
    return "".join(one() if c == "%" else simple_command(random, (READING,)) if c == "@" else c for c in shape)


def command_rule(random: Random, command: str) -> str:
    words = command.split()
    start = " ".join(words[: random.choice((1, 1, 2, 2, 3))])
    forms = (f"{start} *", f"{start} *", f"{start}:*", f"{start}:*", f"{start}*", command, f"{words[0]} * {words[-1]}")
    return f"Bash({random.choice((*forms, f'* {words[-1]}'))})"


def rule(random: Random, favourites: list[str]) -> str:
    chance = random.random()
    if chance < 0.55:
        return command_rule(random, random.choice(favourites))
    if chance < 0.87:
        return f"{random.choice(('Read', 'Edit'))}({random.choice(PATH_PATTERNS)})"
    return random.choice(TOOL_RULES)


def call(random: Random, favourites: list[str]) -> Json:
    chance, old, new = random.random(), random.choice(OLD_PATHS), random.choice(NEW_PATHS)
    if chance < 0.7:
        return {"shell": command_line(random, favourites)}
    search = {"pattern": "one", "path": random.choice(PLACES["DIR"])}
    return random.choice(
        (
            *({"read": old}, {"read": old}, {"write": {"path": new, "content": "one\n"}}),
            *({"write": {"path": random.choice((old, new)), "content": "one\nmore\n"}},),
            {"edit": {"path": old, "old": "one", "new": "one more"}},
            {"tool": {"name": random.choice(("Grep", "Glob")), "input": search}},
            {"tool": {"server": "calc", "name": "add", "input": {"a": 1, "b": 2}}},
            {"tool": {"server": "calc", "name": "echo", "input": {"text": "one"}}},
        )
    )
