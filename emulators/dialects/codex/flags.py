"""codex's command line: its commands, their flags, and its usage errors."""

import os

from emulators.dialects.codex.surface_start import REFUSED_FLAGS
from emulators.errors import NotEmulated, Refusal
from emulators.hints import Json
from emulators.toolkit import flags
from emulators.toolkit.flags import MANY, SWITCH, VALUE, Arguments

SANDBOXES = ("read-only", "workspace-write", "danger-full-access")
BYPASS = "--dangerously-bypass-approvals-and-sandbox"

# Each flag's names, and the name of its value; a value that ends in dots may be many words.
_COMMON = {"--config -c": "<key=value>", "--enable": "<FEATURE>", "--disable": "<FEATURE>", "--help -h": ""}
_AGENT = {
    **_COMMON,
    "--remote": "<ADDR>",
    "--remote-auth-token-env": "<ENV_VAR>",
    "--strict-config": "",
    "--cloud": "",
    "--env": "<ENV_ID>",
    "--image -i": "<FILE>",
    "--model -m": "<MODEL>",
    f"{BYPASS} --yolo": "",
    "--dangerously-bypass-hook-trust": "",
    "--worktree": "",
}
_NEW_THREAD = {
    "--image -i": "<FILE>...",
    "--oss": "",
    "--local-provider": "<OSS_PROVIDER>",
    "--profile -p": "<CONFIG_PROFILE_V2>",
    "--sandbox -s": "<SANDBOX_MODE>",
    "--approve-for-me": "",
    "--cd -C": "<DIR>",
    "--add-dir": "<DIR>",
    "--version -V": "",
}
_EXEC = {
    **_AGENT,
    "--thread-source": "<SOURCE>",
    "--cyber-access-program": "<PROGRAM>",
    "--skip-git-repo-check": "",
    "--trust": "",
    "--ephemeral": "",
    "--ignore-user-config": "",
    "--ignore-rules": "",
    "--output-schema": "<FILE>",
    "--json --experimental-json": "",
    "--output-last-message -o": "<FILE>",
}
_INTERACTIVE = {"--ask-for-approval -a": "<APPROVAL_POLICY>", "--search": "", "--no-alt-screen": "", "--no-daemon": ""}
_REOPEN = _AGENT | _NEW_THREAD | _INTERACTIVE | {"--last": "", "--all": ""}
_SERVER = {
    **_COMMON,
    "--startup-sign-out": "",
    "--startup-oauth": "",
    "--print-startup-config": "",
    "--startup-client-info": "<STARTUP_CLIENT_INFO>",
    "--cloud-skills-snapshot": "<PATH>",
    "--code-mode-host": "<URL>",
    "--strict-config": "",
    "--listen": "<URL>",
    "--stdio": "",
    "--analytics-default-enabled": "",
    "--ws-auth": "<MODE>",
    "--ws-token-file": "<PATH>",
    "--ws-token-sha256": "<HEX>",
    "--ws-shared-secret-file": "<PATH>",
    "--ws-issuer": "<ISSUER>",
    "--ws-audience": "<AUDIENCE>",
    "--ws-max-clock-skew-seconds": "<SECONDS>",
}
_SANDBOX = {
    **_COMMON,
    "--transparent-tcp": "",
    "--sandbox-state-json": "<JSON>",
    "--sandbox-state-readable-root": "<SANDBOX_STATE_READABLE_ROOT>",
    "--sandbox-state-disable-network": "",
    "--permission-profile -P": "<NAME>",
    "--profile -p": "<CONFIG_PROFILE>",
    "--cd -C": "<DIR>",
    "--include-managed-config": "",
}
_CHECK = {**_COMMON, "--rules -r": "<PATH>", "--pretty": "", "--resolve-host-executables": ""}
_PLUGIN = {**_COMMON, "--marketplace -m": "<MARKETPLACE>", "--json": ""}
_MARKETPLACE = {**_COMMON, "--ref": "<REF>", "--sparse": "<PATH>", "--json": ""}
#: For a command whose arguments are another command: its own flags end at the first word.
ALL_WORDS = 1 << 20
CHOICES = {
    "--sandbox": SANDBOXES,
    "--color": ("always", "never", "auto"),
    "--ask-for-approval": ("on-request", "never"),
    "--cyber-access-program": ("standard", "daybreak_blue", "daybreak_red"),
}
REPEATABLE = ("--rules", "--config", "--enable", "--disable", "--image", "--add-dir", "--sandbox-state-readable-root")


class CodexCommand:
    """A command or subcommand. `words` is its number of positional arguments; `commands` lists its subcommands."""

    def __init__(self, usage: str, table: dict[str, str], words: int = 0, commands: str = "") -> None:
        self.usage = usage
        self.table = table
        self.words = words
        self.commands = [*commands.split(), "help"] if commands else []


#: A subcommand that has no row of its own is not emulated.
COMMANDS = {
    "codex": CodexCommand(
        "[PROMPT]",
        _AGENT | _NEW_THREAD | _INTERACTIVE,
        1,
        "agents exec e review login logout mcp plugin app-server remote-control completion update doctor sandbox debug "
        "resume queue archive delete migrate-rollouts migrate-nfs-db unarchive fork exec-server features execpolicy",
    ),
    "codex resume": CodexCommand("[SESSION_ID] [PROMPT]", _REOPEN | {"--include-non-interactive": ""}, 2),
    "codex fork": CodexCommand("[SESSION_ID] [PROMPT]", _REOPEN, 2),
    "codex exec": CodexCommand("[PROMPT]", _EXEC | _NEW_THREAD | {"--color": "<COLOR>"}, 1, "resume fork review"),
    "codex exec resume": CodexCommand("[SESSION_ID] [PROMPT]", _EXEC | {"--last": "", "--all": ""}, 2),
    "codex exec fork": CodexCommand("<SESSION_ID> [PROMPT]", _EXEC, 2),
    "codex app-server": CodexCommand("[COMMAND]", _SERVER, 0, "daemon proxy generate-ts generate-json-schema"),
    "codex sandbox": CodexCommand("[COMMAND]...", _SANDBOX, ALL_WORDS, "uninstall"),
    "codex execpolicy": CodexCommand("<COMMAND>", _COMMON, 0, "check"),
    "codex execpolicy check": CodexCommand("--rules <PATH> <COMMAND>...", _CHECK, ALL_WORDS),
    "codex login": CodexCommand(
        "[COMMAND]", _COMMON | {"--with-api-key": "", "--with-access-token": "", "--device-auth": ""}, 0, "status"
    ),
    "codex login status": CodexCommand("", _COMMON),
    "codex logout": CodexCommand("", _COMMON),
    "codex debug": CodexCommand("<COMMAND>", _COMMON, 0, "models app-server prompt-input"),
    "codex debug models": CodexCommand("", _COMMON | {"--bundled": ""}),
    "codex plugin": CodexCommand("<COMMAND>", _COMMON, 0, "add list marketplace remove"),
    "codex plugin add": CodexCommand("<PLUGIN[@MARKETPLACE]>", _PLUGIN, 1),
    "codex plugin remove": CodexCommand("<PLUGIN[@MARKETPLACE]>", _PLUGIN, 1),
    "codex plugin marketplace": CodexCommand("<COMMAND>", _COMMON, 0, "add list upgrade remove"),
    "codex plugin marketplace add": CodexCommand("<SOURCE>", _MARKETPLACE, 1),
    "codex features": CodexCommand("<COMMAND>", _COMMON, 0, "list enable disable"),
    "codex features list": CodexCommand("", _COMMON),
}
TERMINAL_COMMANDS = ("codex", "codex resume", "codex fork")


def parse(argv: list[str]) -> tuple[str, Arguments]:
    """Returns the command's full name, and its arguments with the flags of every level."""
    name, found = "codex", flags.Arguments()
    while True:
        own = _parse_level(name, argv)
        for flag, values in own.flags.items():
            found.flags[flag] = found.all(flag) + values
        found.words = own.words
        if not own.rest or "--help" in own or "--version" in own:
            break
        word, *argv = own.rest
        if word == "help":
            argv = [*argv, "--help"]
        elif (name := f"{name} {'exec' if word == 'e' else word}") not in COMMANDS:
            raise NotEmulated(f"`{name}`")
    for flag in REFUSED_FLAGS.split():
        if flag in found and "--help" not in found:
            raise NotEmulated(f"`{name} {flag}`")
    return name, found


def thread_parameters(arguments: Arguments, cwd: str) -> Json:
    """The command line as a request to open a thread."""
    bypass = BYPASS in arguments
    return {
        "cwd": cwd,
        "runtimeWorkspaceRoots": [os.path.normpath(os.path.join(cwd, path)) for path in arguments.all("--add-dir")],
        "model": arguments.get("--model"),
        "sandbox": "danger-full-access" if bypass else arguments.get("--sandbox"),
        "approvalPolicy": "never" if bypass else arguments.get("--ask-for-approval"),
        "ephemeral": "--ephemeral" in arguments,
        "threadSource": arguments.get("--thread-source") or "user",
        "config": {"bypass_hook_trust": True} if "--dangerously-bypass-hook-trust" in arguments else {},
    }


def image_paths(arguments: Arguments) -> list[str]:
    return [path for given in arguments.all("--image") for path in given.split(",")]


def target_and_prompt(arguments: Arguments, reopens: bool) -> tuple[str | None, str | None]:
    """The thread that `resume` or `fork` names, and the prompt. With `--last`, a single word is the prompt."""
    words = list(arguments.words)
    has_target = reopens and len(words) > (1 if "--last" in arguments else 0)
    target = words.pop(0) if has_target else None
    return target, words[0] if words else None


def usage(name: str) -> str:
    command = COMMANDS[name]
    second = f"\n       {name} [OPTIONS] <COMMAND> [ARGS]" if command.commands and command.words else ""
    return f"Usage: {name} [OPTIONS] {command.usage}".rstrip() + second


def help_text(name: str) -> str:
    emulated = [word for word in COMMANDS[name].commands if f"{name} {word}" in COMMANDS]
    parts = ["A scripted stand-in for codex, from agent-emulators.", usage(name)]
    parts += ["Commands:\n" + "\n".join(f"  {word}" for word in emulated)] if emulated else []
    options = (f"  {', '.join(names.split()[::-1])} {value}".rstrip() for names, value in COMMANDS[name].table.items())
    return "\n\n".join([*parts, "Options:\n" + "\n".join(options)]) + "\n"


def refusal(*paragraphs: str) -> Refusal:
    return Refusal("error: " + "\n\n".join([*paragraphs, "For more information, try '--help'."]), 2)


def missing_arguments(names: list[str], usage: str) -> Refusal:
    return refusal("\n  ".join(["the following required arguments were not provided:", *names]), f"Usage: {usage}")


def _parse_level(name: str, argv: list[str]) -> Arguments:
    command = COMMANDS[name]
    takes_rest = command.words == ALL_WORDS
    table = {names: MANY if value[-1:] == "." else VALUE if value else SWITCH for names, value in command.table.items()}
    try:
        own = flags.parse(argv, table, commands=argv if takes_rest else command.commands, dashed_values=False)
    except flags.BadFlag as bad:
        raise _flag_error(name, bad) from None
    if takes_rest:
        own.words, own.rest = own.words + own.rest, []
    for flag, values in own.flags.items():
        if flag in CHOICES and values[-1] not in CHOICES[flag]:
            choices = f"  [possible values: {', '.join(CHOICES[flag])}]"
            raise refusal(f"invalid value '{values[-1]}' for '{_signature(name, flag)}'\n{choices}")
        if flag not in REPEATABLE and (len(values) > 1 or (not values and argv.count(flag) > 1 and not own.rest)):
            raise refusal(f"the argument '{_signature(name, flag)}' cannot be used multiple times", usage(name))
    if extra := own.words[command.words :]:
        if command.commands and not command.words:
            raise refusal(f"unrecognized subcommand '{extra[0]}'", usage(name))
        raise refusal(f"unexpected argument '{extra[0]}' found", usage(name))
    return own


def _flag_error(name: str, bad: flags.BadFlag) -> Refusal:
    flag, _, value = bad.word.partition("=")
    if bad.problem == "missing":
        return refusal(f"a value is required for '{_signature(name, bad.name)}' but none was supplied")
    if bad.problem == "unwanted":
        return refusal(f"unexpected value '{value}' for '{bad.name}' found; no more were expected", usage(name))
    tips = [f"  tip: to pass '{flag}' as a value, use '-- {flag}'"] if COMMANDS[name].words else []
    return refusal(f"unexpected argument '{flag}' found", *tips, usage(name))


def _signature(name: str, flag: str) -> str:
    return next(f"{flag} {value}".strip() for names, value in COMMANDS[name].table.items() if flag in names.split())
