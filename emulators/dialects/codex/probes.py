"""The commands that take no prompt: login, features, models, plugins and the sandbox."""

import os

from emulators import jsontext
from emulators.dialects.codex import flags, models, settings
from emulators.dialects.codex.features import FEATURES
from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.permissions import CodexPermissions, environment
from emulators.dialects.codex.permissions.sandboxing import CommandSandbox
from emulators.engine.process import Process
from emulators.errors import NotEmulated, Refusal
from emulators.hints import Json
from emulators.runtime import waiting
from emulators.toolkit import commands, sandbox
from emulators.toolkit.flags import Arguments


def run(process: Process, command: str, arguments: Arguments) -> int:
    match command.removeprefix("codex").strip():
        case "login":
            _login(process, arguments)
        case "login status":
            process.wire.error("API key configured - sk-emula***lated\n" if process.logged_in else "Not logged in\n")
            return 0 if process.logged_in else 1
        case "logout":
            process.wire.error("Successfully logged out\n" if process.logged_in else "Not logged in\n")
        case "features list":
            process.wire.write(_features(_configuration(process, arguments)))
        case "debug models":
            catalogue = enumerate(models.catalogue(process.settings).items())
            process.wire.send({"models": [models.raw(slug, model, rank) for rank, (slug, model) in catalogue]})
        case "sandbox":
            return _sandbox(process, arguments)
        case "execpolicy check":
            from emulators.dialects.codex.permissions import rule_loading

            rule_loading.check(process, arguments)
        case "plugin add" | "plugin remove" | "plugin marketplace add":
            from emulators.dialects.codex.plugin_commands import PluginCommand

            PluginCommand(process, arguments).run(command)
        case _:  # it needs a subcommand
            raise Refusal(flags.help_text(command).rstrip(), 2)
    return 0


def _configuration(process: Process, arguments: Arguments, cwd: str = ".") -> CodexConfig:
    return settings.CodexSettings(process, arguments).load(os.path.abspath(cwd))


def _login(process: Process, arguments: Arguments) -> None:
    """The key is not kept: the script's `logged_in` alone says whether there is a login."""
    if "--with-api-key" not in arguments:
        raise NotEmulated("logging in through a browser")
    process.wire.error("Reading API key from stdin...\n")
    if not (process.read_input() or "").strip():
        raise Refusal("No API key provided via stdin.")
    process.wire.error("API key saved. Authentication is checked when you send a request.\n")


def _features(config: Json) -> str:
    width = max(map(len, FEATURES))
    rows = ((name, stage, settings.feature(config, name, on)) for name, (stage, on) in sorted(FEATURES.items()))
    return "".join(f"{name:{width}}  {stage:17}  {jsontext.dumps(on)}\n" for name, stage, on in rows)


def _sandbox(process: Process, arguments: Arguments) -> int:
    if not arguments.words:
        raise Refusal("Error: sandbox command must not be empty")
    cwd = os.path.abspath(arguments.get("--cd") or ".")
    config = _configuration(process, arguments, cwd)
    policy = CodexPermissions(config, cwd, {"permissions": arguments.get("--permission-profile")})
    if not policy.chosen:
        policy.set_sandbox({"type": "readOnly"})
    env = environment.variables(config) | policy.network_variables
    if not policy.sandboxed:
        return _finish(process, commands.Command(arguments.words, cwd, env, merge=False, inherit=False))
    box = CommandSandbox(policy.paths(cwd).enforced(), policy.network)
    try:
        with box.guarding(" ".join(arguments.words), cwd, process.unemulated):
            return _finish(process, box.start(arguments.words, cwd, env, merge=False))
    except sandbox.SandboxUnavailable as reason:
        raise Refusal(f"agentemu: the {policy.mode} sandbox cannot be set up, since {reason}") from None


def _finish(process: Process, command: commands.Command) -> int:
    command.finish(waiting.wait, on_output=process.wire.write)
    process.wire.error(command.err.text)
    return command.exit_code
