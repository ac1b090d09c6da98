"""The files of a generated case, and the commands and patches that the model tries on them."""

import re
from random import Random

from emulators.types import Json

#: Says whether it can read and write each path, in words that codex does not take for a denial.
TRY = """#!/bin/sh
for path in "$@"; do
  if [ -d "$path" ]; then ls "$path" && reads=yes; true > "$path/.try" && rm "$path/.try" && writes=yes
  else cat "$path" && reads=yes; [ -e "$path" ] && true >> "$path" && writes=yes
  fi > /dev/null 2>&1
  echo "$path ${reads:-no} ${writes:-no}"; reads= writes=
done
"""
TEXTS = ("a.txt", ".env", "src/b.txt", "src/c.env", "docs/d.md", "secrets/key", "secrets/open/e", ".codex/note")
FILES = {
    "try": TRY,
    "tool": "#!/bin/sh\necho tool $#\n",
    **dict.fromkeys((*TEXTS, "$root/other/f.txt", "$root/other/.git/g", "$home/.ssh/id"), "one\n"),
}
LINKS = ["ln -s ../other outside", "ln -s secrets/key key-link"]
ENVIRONMENT = {"MY_KEY": "k", "GH_TOKEN": "t", "App_Secret": "s", "AWS_REGION": "r", "PLAIN": "p", "PAGER": "less"}
VARIABLES = (*ENVIRONMENT, "ADDED", "TERM", "LANG", "CODEX_PERMISSION_PROFILE", "CODEX_SANDBOX_NETWORK_DISABLED")
FOLDERS = (".", "src", "docs", "secrets", "secrets/open", ".git", ".codex", "../other", "../other/.git", "outside")
PATHS = (*TEXTS, "../other/f.txt", "../home/.ssh/id", "key-link", "outside/f.txt", "src/../a.txt")
#: FILE is a file that exists, FOLDER a folder, and NEW a new name in one.
COMMANDS = """
    git status --short --untracked-files=no; git log --format=%s; git push origin main; git push --force; git branch
    git -C . branch; git commit --allow-empty -qm more; git config user.name Other; /usr/bin/git branch; git diff --stat
    cat FILE; head -n 1 FILE; grep -c one FILE; ls src; /bin/cat FILE; sed -n 1p FILE; wc -l FILE; pwd; true; false
    echo hello; echo 'a b' "c d"; printf %s x; touch NEW; mkdir -p NEW; cp a.txt NEW; /usr/bin/touch NEW; chmod 644 FILE
    rm -f NEW; rm -rf NEW; rm NEW --force; rm -r NEW; /bin/rm -f NEW; ./tool deploy prod; ./tool test -v; ./tool
    ./try FOLDER FILE; ./try FOLDER FOLDER FILE FILE; ./try FOLDER; sh try FOLDER FILE; find src -name 'b.*'
    mkdir -p .agents/skills; test -e FILE; ls src/*.txt; git log HEAD~0 --format=%s
"""
#: A and B are commands.
FORMS = (
    *["A"] * 16,
    *("A && B", "A; B", "A || B", "A | cat", "A\nB", "cd . && A", "true && A && B", "A;", "  A  "),
    *("A > /dev/null", "A 2>&1", "A 2>/dev/null", "X=1 A", "env X=1 A", "env A", "command A", "timeout 9 A", "nice A"),
    *("(A)", "{ A; }", "if true; then A; fi", "for i in 1; do A; done", "echo $(A)", "A # note", "! A", "A & wait"),
    *("bash -c QUOTED", "sh -c QUOTED", "eval QUOTED", "trap QUOTED EXIT", "A <<END\ntext\nEND", "A $NOTHING", "\\A"),
    *("export X=1; A", "[ -d src ] && A", "A \\\n  && B", "A &&"),
)


def commands(random: Random) -> list[str]:
    """The few commands that a case's rules and calls are about."""
    every = [command.strip() for line in COMMANDS.strip().splitlines() for command in line.split("; ")]
    return [_with_paths(random, command) for command in random.sample(every, 8)]


def call(random: Random, commands: list[str]) -> Json:
    [kind] = random.choices(("command", "paths", "variables", "read", "write", "edit", "patch"), (24, 3, 2, 1, 4, 2, 2))
    path, new = random.choice(PATHS), _with_paths(random, "NEW")
    match kind:
        case "read":
            return {"read": path}
        case "write":
            return {"write": {"path": random.choice((path, new, new, ".agents/x", ".aws/x")), "content": "one"}}
        case "edit":
            return {"edit": {"path": path, "old": "one", "new": "one more"}}
        case "patch":
            moved, both = (
                f"Update File: {path}\n*** Move to: {new}\n@@\n-one\n+two",
                f"Add File: {new}\n+x\n*** Add File: n\n+y",
            )
            body = random.choice((f"Delete File: {path}", moved, both))
            return {"tool": {"name": "apply_patch", "input": {"input": f"*** Begin Patch\n*** {body}\n*** End Patch"}}}
        case "variables":
            return _shell(random, "echo " + " ".join(f"${{{name}-unset}}" for name in VARIABLES))
        case "paths":
            return _shell(random, " ".join(["./try", *random.sample(FOLDERS, 5), *random.sample(PATHS, 5)]))
    first, form = random.choice(commands), random.choice(FORMS)
    parts = {"A": first, "B": random.choice(commands), "QUOTED": "'{}'".format(first.replace("'", '"'))}
    return _shell(random, re.sub(r"\b(A|B|QUOTED)\b", lambda found: parts[found[0]], form))


def _shell(random: Random, command: str) -> Json:
    if random.random() < 0.75:
        return {"shell": command}
    escalated = {"sandbox_permissions": "require_escalated"}
    more = random.choice(
        (
            escalated,
            escalated | {"justification": "It needs more."},
            escalated | {"prefix_rule": command.split()[: random.randint(1, 2)]},
            {"login": False},
            {"sandbox_permissions": "use_default", "workdir": "."},
        )
    )
    return {"tool": {"name": "exec_command", "input": {"cmd": command, "yield_time_ms": 30_000, **more}}}


def _with_paths(random: Random, command: str) -> str:
    def path(kind: re.Match[str]) -> str:
        if kind[0] == "NEW":
            return f"{random.choice(FOLDERS)}/new{random.randint(1, 3)}".removeprefix("./")
        return random.choice(PATHS if kind[0] == "FILE" else FOLDERS)

    return re.sub("FILE|FOLDER|NEW", path, command)
