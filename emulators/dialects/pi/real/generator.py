"""Draws guards for pi: extensions, the places that they are loaded from, project trust, and the lists of tools."""

from collections.abc import Callable
from random import Random
from typing import Any, ClassVar

from emulators.dialects.pi.real import guards
from emulators.real.conform.streams import Streams
from emulators.real.differential.cases import CaseGenerator, DrawnCase, combined
from emulators.types import Json

#: Among a case's flags, this stands for a client in RPC mode.
RPC = "<rpc>"
FILES = {"a.txt": "one\nTOKEN=abc\n", ".env": "TOKEN=abc\n", "src/my app.js": "let one;\n"}
PATHS = ["a.txt", "./a.txt", ".env", "@.env", "src/../.env", "$work/.env", "file://$work/.env", "new/b.txt"]
PATHS += ["src/my app.js", "src/my\u00a0app.js", "src"]
COMMANDS = ["echo hi", "cat .env", "rm -rf src", "touch made", "exit 3", "git status --short a.txt", "true"]
COMMANDS += ['echo "[$GUARD][$PREFIX][$SECRET][$PI_MODEL]"', "echo ${0##*/}", "ls src", "greet"]
TOOLS = ("read", "bash", "edit", "write", "grep", "find", "ls", "own")
TRUST: list[Json] = [
    {},
    {"flags": ["--approve"]},
    {"flags": ["-a"]},
    {"flags": ["--no-approve"]},
    {"flags": ["-na", "-a"]},
    {"script": {"trusted": True}},
    {"script": {"trusted": True}},
    {"files": {"$config/trust.json": '{"$work": true}'}},
    {"files": {"$config/trust.json": '{"$root": true, "$work": null}'}},
    {"files": {"$config/trust.json": '{"$root": true, "$work": false}'}},
    {"files": {"$config/settings.json": {"defaultProjectTrust": "always"}}},
    {"files": {"$config/settings.json": {"defaultProjectTrust": "never"}}},
    {"files": {".pi/settings.json": {"defaultProjectTrust": "always"}}},
]
MANIFESTS: list[list[str]] = [
    ["extensions/a.ts"],
    ["./extensions"],
    ["extensions/*.ts"],
    ["**/*.{ts,js}", "!**/b.*"],
    [],
    ["index.ts"],
]
MANIFESTS += [["extensions/b.js", "extensions/a.ts"], ["extensions", "-extensions/a.ts"], ["."], ["absent.ts"]]
PATTERNS = ["*.ts", "extensions/*", "./extensions/*.js", "!a.ts", "!**/*.js", "!extensions/**", "+extensions/a.ts"]
PATTERNS += ["-extensions/b.js", "-./extensions/a.ts", "-a.ts", "extensions/a.ts", "!c", "!**/c/**", "![ab].?s"]
IGNORED = ("a.ts", "*.js", "c/", "*\n!b.js", "/B.JS", "# a.ts")
#: A package's source, and where pi keeps it once it is installed.
INSTALLED = (
    ("npm:{}", "npm/node_modules/{}"),
    ("npm:@acme/{}@1.2.3", "npm/node_modules/@acme/{}"),
    ("npm:{}@^1.1", "npm/node_modules/{}"),
    ("git:example.invalid/acme/{}@v1", "git/example.invalid/acme/{}"),
    ("https://example.invalid/acme/{}.git", "git/example.invalid/acme/{}"),
    ("git:git@example.invalid:acme/{}", "git/example.invalid/acme/{}"),
)
SHELL: list[Json] = [
    {"shellCommandPrefix": "export PREFIX=set"},
    {"shellCommandPrefix": "shopt -s expand_aliases\nalias rm='echo no'"},
    {"shellCommandPrefix": "exit 7"},
    {"shellPath": "/bin/sh"},
    {"shellPath": "~/absent"},
]


def _scope(random: Random) -> str:
    return random.choice(["$config", ".pi"])


def _settings(scope: str, **values: object) -> Json:
    return {"files": {f"{scope}/settings.json": values}}


def _patterns(random: Random) -> list[str]:
    return random.sample(PATTERNS, random.randint(0, 3))


def _folder(random: Random, name: str, root: str) -> Json:
    """Some extensions in `extensions/` of this folder."""
    paths = random.sample(["a.ts", "b.js", "c/index.ts", "d.mjs", "e/deep.ts"], random.randint(1, 3))
    files = {f"{root}/extensions/{path}": guards.draw(random, f"{name}{path[0]}") for path in paths}
    if random.random() < 0.2:
        files[f"{root}/extensions/{random.choice(['.gitignore', '.ignore'])}"] = random.choice(IGNORED)
    return {"files": files}


def _package_files(random: Random, name: str, root: str) -> Json:
    option = _folder(random, name, root) if random.random() < 0.8 else {"files": {}}
    if not option["files"] or random.random() < 0.3:
        option["files"][f"{root}/index.ts"] = guards.draw(random, name)
    manifest: Json = random.choice([{}, {"pi": {"skills": []}}, *({"pi": {"extensions": one}} for one in MANIFESTS)])
    option["files"][f"{root}/package.json"] = {"name": name, "version": "1.2.3", **manifest}
    return option


def _item(random: Random, source: str) -> str | Json:
    filtered = {"source": source, "extensions": _patterns(random)}
    items: list[str | Json] = [source, source, {"source": source}, filtered, filtered | {"autoload": False}]
    return random.choice(items)


def _by_flag(random: Random, name: str) -> Json:
    if random.random() < 0.4:
        return _package_files(random, name, name) | {"flags": ["-e", name]}
    path = f"{name}.{random.choice(['ts', 'js', 'mjs'])}"
    return {"files": {path: guards.draw(random, name)}, "flags": ["--extension", path]}


def _by_convention(random: Random, name: str) -> Json:
    scope = _scope(random)
    option: Json = combined(_folder(random, name, scope), _settings(scope, extensions=_patterns(random)))
    return option


def _by_setting(random: Random, name: str) -> Json:
    scope = _scope(random)
    entry = random.choice([f"{name}/extensions", f"./{name}/extensions/a.ts", f"{name}/extensions/*.ts", name])
    option: Json = combined(
        _package_files(random, name, f"{scope}/{name}"), _settings(scope, extensions=[entry, *_patterns(random)])
    )
    return option


def _by_package(random: Random, name: str) -> Json:
    scopes = random.sample(["$config", ".pi"], random.choice([1, 1, 2]))
    source, root = (part.format(name) for part in random.choice(INSTALLED))
    if random.random() < 0.6:
        source, root = random.choice([(f"$work/{name}", name), (f"~/{name}", f"$home/{name}")])
        source = f"../{name}" if scopes == [".pi"] and root == name else source
    else:
        root = f"{scopes[0]}/{root}"
    option = _package_files(random, name, root)
    for scope in scopes:
        option = combined(option, _settings(scope, packages=[_item(random, source)]))
    return option


def _tool_list(random: Random) -> list[str]:
    names = random.sample(TOOLS, random.randint(1, 5))
    return [random.choice("+-") + name for name in names] if random.random() < 0.5 else names


OTHERS: list[Callable[[Random], Json]] = [
    lambda random: {"flags": ["--tools", ",".join(_tool_list(random))]},
    lambda random: {"flags": ["-t", random.choice(["*", "r*,own*", "bash,*i*"])]},
    lambda random: {"flags": ["--exclude-tools", random.choice(["bash", "write,edit", "*r*", "own*"])]},
    lambda random: {"flags": [random.choice(["--no-tools", "--no-builtin-tools", "--no-extensions"])]},
    lambda random: _settings(_scope(random), defaultTools=_tool_list(random)[: random.randint(0, 5)]),
    lambda random: _settings(_scope(random), **random.choice(SHELL)),
    lambda random: {"files": {"$config/bin/greet": "#!/bin/sh\necho hello\n"}},
    lambda random: {"files": {".pi/settings.json": '{\n// off\n"defaultTools": ["read"]}'}},
    lambda random: {"flags": [RPC]},
    lambda random: {"flags": [RPC]},
]


def _call(random: Random) -> Json:
    path, change = random.choice(PATHS), {"oldText": "one", "newText": "two"}
    edit: Json = random.choice([change, {"edits": change}, {"edits": '[{"oldText": "TOKEN", "newText": "KEY"}]'}])
    calls: list[Json] = [
        *({"shell": random.choice(COMMANDS)} for _ in range(4)),
        *({"tool": {"name": "read", "input": {"path": path}}} for _ in range(2)),
        {"tool": {"name": "write", "input": {"path": path, "content": "one"}}},
        {"tool": {"name": "edit", "input": {"path": path, **edit}}},
        {"tool": {"name": "ls", "input": {"path": "src"}}},
        {"tool": {"name": "bash", "input": random.choice([{"command": 1}, {"cmd": "true"}])}},
        {"tool": {"name": "own", "input": random.choice([{"text": "hi"}, {"old": "hi"}])}},
    ]
    return random.choice(calls)


class PiGenerator(CaseGenerator):
    target = 200
    common: ClassVar[Json] = {"files": FILES, "env": {"SECRET": "kept"}}

    def draw(self, random: Random) -> DrawnCase:
        places = random.choices(
            [_by_flag, _by_convention, _by_setting, _by_package], [3, 2, 1, 4], k=random.randint(1, 4)
        )
        options = [place(random, f"g{number}") for number, place in enumerate(places)]
        options += [random.choice(TRUST), *(other(random) for other in random.sample(OTHERS, random.randint(0, 3)))]
        return DrawnCase(options, [_call(random) for _ in range(8)])

    def commands(self, flags: list[Any], case: DrawnCase) -> Any:
        cmd = ["pi", "--no-session", *(flag for flag in flags if flag != RPC), "--mode"]
        if RPC not in flags:
            return {"cmd": [*cmd, "json", "go"]}
        answer = {"send": {"type": "extension_ui_response", "id": "$id", "confirmed": True}}
        talk: list[Json] = [{"send": {"type": "prompt", "message": "go"}}, {"expect": {"type": "agent_settled"}}]
        for line in [call["shell"] for call in case.calls if "shell" in call][:2]:
            talk += [{"send": {"type": "bash", "command": line}}, {"expect": {"command": "bash"}}]
        asked = {"when": {"method": "confirm", "id": "$>id"}, "do": answer}
        return {"cmd": [*cmd, "rpc"], "talk": talk, "answer": [asked]}

    def verdicts(self, streams: Streams) -> list[Any]:
        found: list[Any] = []
        for frame in (frame for frame in streams.get("stdout 1", []) if isinstance(frame, dict)):
            if frame["type"] == "message_end" and frame["message"]["role"] == "toolResult":
                found.append({key: frame["message"].get(key) for key in ("isError", "content", "details")})
            elif frame.get("command") == "bash":
                found.append(frame.get("data") or frame["error"])
        return found


GENERATOR = PiGenerator()
