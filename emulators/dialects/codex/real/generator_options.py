"""The rules, policies and profiles of a generated case."""

import json
import shlex
from random import Random
from typing import Any

from emulators.types import Json

MODES = ("read-only", "workspace-write", "workspace-write", "danger-full-access")
BUILT_IN = (":read-only", ":workspace", ":danger-full-access")
#: Ways to write a rule. PATTERN, DECISION and MORE are filled in.
STYLES = (
    *["prefix_rule(pattern=PATTERN, decision=DECISION MORE)"] * 4,
    "# A comment.\nprefix_rule(\n    pattern = PATTERN,\n    decision = DECISION MORE,\n)",
    "prefix_rule(PATTERN, DECISION MORE)",
    "words = PATTERN\nprefix_rule(pattern=words[:1] + words[1:], decision=DECISION MORE)",
    "for words in [PATTERN, ['unused']]:\n    prefix_rule(pattern=words, decision=DECISION)",
    'def rule(words, how="allow"):\n    """Adds one."""\n    prefix_rule(words, how MORE)\nrule(PATTERN, DECISION)',
    "[prefix_rule(p, d, justification='%s: %d' % (d, len(p))) for d, p in {DECISION: PATTERN}.items()]",
    "why = DECISION\nprefix_rule(PATTERN, why, justification=f'It is {why}.' if why else 'none')",
)
EXTRAS = (
    'host_executable(name="git", paths=["/usr/bin/git"])',
    'host_executable(name="touch", paths=["/opt/bin/touch"])',
    'host_executable(name="cat", paths=[])',
    'network_rule(host="example.com", protocol="https", decision="deny")',
)
MISTAKES = (
    'prefix_rule(pattern=["a"], decision="deny")',
    'prefix_rule(pattern=["a" "b"])',
    'prefix_rule(pattern="a b")',
    'prefix_rule(pattern=["a"], reason="b")',
    'prefix_rule(pattern=["a"], match=["b"])',
    'prefix_rule(pattern=["a"], not_match=["a b"])',
    'prefix_rule(\n\tpattern=["a"])',
    "prefix_rule(pattern=[a])",
    'prefix_rule(pattern=["a"]',
    "import os",
)
INSIDE = ("docs", "secrets", "secrets/open", ".env", ".git", ".codex", "src", "src/**", "a.txt", "absent")
GLOBS = ("**/*.env", "*.txt", "*/*.env", "secrets/*")
OUTSIDE = ("~/.ssh", "$root/other", "$root/other/f.txt", ":tmpdir", "$work/docs")
PATTERNS = ("AWS_*", "*key*", "PLAIN", "?H_TOKEN", "PAGER", "ADDED", "app_*")


def draw(random: Random, commands: list[str]) -> list[Json]:
    by_exec = random.random() < 0.25
    options = [_flags({"exec": []})] if by_exec else []
    options += _approval(random, by_exec) + _sandbox(random, by_exec)
    for name in random.sample(
        ("$config/rules/default", "$config/rules/team", ".codex/rules/project"), random.randint(0, 3)
    ):
        text = "".join(_statement(random, commands) + "\n" for _ in range(random.randint(1, 4)))
        options.append({"files": {f"{name}.rules": text.replace("\n", "\r\n") if random.random() < 0.1 else text}})
    rare = [
        (0.5, {"script": {"trusted": True}}),
        (0.35, _setting("shell_environment_policy", _environment(random))),
        (0.05, _setting("allow_login_shell", False)),
        (0.1 * by_exec, _flags({"exec": ["--ignore-rules"]})),
        (0.2 * by_exec, _flags({"exec": ["--add-dir", "../other"]})),
        (0.6 * (not by_exec), _flags({"answer": random.choice(("decline", "acceptForSession", "amend"))})),
    ]
    return options + [option for chance, option in rare if random.random() < chance]


def _approval(random: Random, by_exec: bool) -> list[Json]:
    granular = {"granular": {key: random.random() < 0.5 for key in ("sandbox_approval", "rules", "mcp_elicitations")}}
    policy = random.choice((None, "never", "on-request", "untrusted", granular))
    if policy is None or (by_exec and policy == "untrusted"):
        return []
    if by_exec or (policy != "untrusted" and random.random() < 0.3):
        return [_setting("approval_policy", policy)]
    return [_flags({random.choice(("thread", "thread", "turn")): {"approvalPolicy": policy}})]


def _sandbox(random: Random, by_exec: bool) -> list[Json]:
    """A case's folders are under /tmp, so most cases close that."""
    mode = random.choice(MODES)
    workspace: Json = {"exclude_slash_tmp": random.random() < 0.9}
    more = {"writable_roots": [random.choice(("$root/other", "~/.ssh", "$work/.git"))], "network_access": True}
    workspace |= {key: value for key, value in more.items() if random.random() < 0.3}
    ways = [
        [],
        [_setting("sandbox_mode", mode)],
        [_flags({"exec": ["-s", mode]} if by_exec else {"thread": {"sandbox": mode}})],
        [_setting("default_permissions", random.choice(BUILT_IN))],
        [
            {
                "files": {
                    "$config/config.toml": f'default_permissions = "own"\npermissions = {_toml(_profiles(random))}\n'
                }
            }
        ],
    ]
    options = [_setting("sandbox_workspace_write", workspace), *random.choices(ways, (1, 2, 3, 1, 5))[0]]
    if random.random() < 0.15:
        options += random.choice(ways)
    if not by_exec and random.random() < 0.1:
        policy = random.choice(({"type": "readOnly"}, {"type": "workspaceWrite", "excludeSlashTmp": True}))
        options.append(_flags({"turn": random.choice(({"sandboxPolicy": policy}, {"permissions": ":read-only"}))}))
    return options


def _profiles(random: Random) -> Json:
    inside = {path: _access(random, path) for path in random.sample(INSIDE, random.randint(0, 3))}
    inside |= dict.fromkeys(random.sample(GLOBS, random.choice((0, 0, 1))), "deny")
    outside = {path: _access(random, path) for path in random.sample(OUTSIDE, random.randint(0, 2))}
    parent = random.choice(
        (
            {"extends": ":workspace", "filesystem": {":slash_tmp": "read"}},
            {"extends": ":read-only"},
            {"filesystem": {":root": "read", ":workspace_roots": {".": "write"}}},
        )
    )
    own: Json = {"extends": "base", "filesystem": outside | {":workspace_roots": inside}}
    more = {"network": {"enabled": True}, "workspace_roots": {"$root/other": True}}
    return {"base": parent, "own": own | {key: value for key, value in more.items() if random.random() < 0.25}}


def _access(random: Random, path: str) -> str:
    """A writable file breaks the real sandbox, and the rest of the case with it, so it is rare."""
    return random.choices(("read", "deny", "write"), (1, 1, 0.1 if path.endswith((".env", ".txt")) else 1))[0]


def _environment(random: Random) -> Json:
    """HOME and PATH stay, so that the shell reads no start-up file of this machine's user."""
    kept, some = ["PATH", "HOME"], random.sample(PATTERNS, 2)
    filters = random.choice(
        (
            {},
            {"exclude": some},
            {"include_only": kept + some},
            {"filters": dict.fromkeys(some, "exclude")},
            {"filters": dict.fromkeys(kept + some, "include") | {"*_SECRET": "exclude"}},
        )
    )
    added = {"HOME": "$home", "PATH": "/usr/bin:/bin", random.choice(("ADDED", "MY_KEY", "PAGER")): "set"}
    policy = filters | {"inherit": random.choice(("all", "all", "core", "none")), "set": added}
    return policy | ({"ignore_default_excludes": random.random() < 0.3} if random.random() < 0.6 else {})


def _statement(random: Random, commands: list[str]) -> str:
    if (chance := random.random()) < 0.12:
        return random.choice(MISTAKES if chance < 0.02 else EXTRAS)
    command = random.choice(commands)
    words = random.choice((shlex.split(command),) * 9 + (["/bin/bash", "-lc"], ["env"], ["cd"], ["bash", "-c"]))
    pattern: list[Any] = words[: random.randint(1, 3)]
    more = random.choice(
        ("", "", ', justification="Team \\"rule\\"."', f", match=[{json.dumps(words)}], not_match=['x y']")
    )
    if not more and random.random() < 0.5:
        pattern[0] = pattern[0].rpartition("/")[2]
    if random.random() < 0.3:
        at = random.randrange(len(pattern))
        pattern[at] = [random.choice(random.choice(commands).split()), pattern[at]]
    decision = json.dumps(random.choice(("allow", "allow", "prompt", "forbidden")))
    return (
        random.choice(STYLES)
        .replace(" MORE", more)
        .replace("DECISION", decision)
        .replace("PATTERN", json.dumps(pattern))
    )


def _flags(*flags: Json | str) -> Json:
    return {"flags": list(flags)}


def _setting(key: str, value: object) -> Json:
    return _flags("-c", f"{key}={_toml(value)}")


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)
