"""The commands that take no prompt: login, features, models and the sandbox."""

from __future__ import annotations

import os

from emulators import jsontext
from emulators.dialects.codex import flags, models, settings
from emulators.errors import NotEmulated, Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.engine.process import Process
    from emulators.toolkit.flags import Arguments
    from emulators.types import Json

PROFILES = {":read-only": "read-only", ":workspace": "workspace-write", ":danger-full-access": "danger-full-access"}


def _configuration(process: Process, arguments: Arguments, cwd: str = ".") -> Json:
    try:
        return settings.Settings(process.home("CODEX_HOME"), arguments).load(os.path.abspath(cwd))
    except settings.BadSettings as error:
        raise Refusal(f"Error: {error}") from None


def _interactive(process: Process, arguments: Arguments) -> int:
    _configuration(process, arguments)
    if not os.isatty(0):
        raise Refusal("Error: stdin is not a terminal")
    raise NotEmulated("the interactive terminal interface")


def _needs_command(name: str) -> Callable[[Process, Arguments], int]:
    def refuse(process: Process, arguments: Arguments) -> int:
        raise Refusal(flags.help_text(name).rstrip(), 2)

    return refuse


def _login(process: Process, arguments: Arguments) -> int:
    """The key is not kept: the script's `logged_in` alone says whether there is a login."""
    if "--with-api-key" not in arguments:
        raise NotEmulated("logging in through a browser")
    process.wire.error("Reading API key from stdin...\n")
    if not (process.read_input() or "").strip():
        raise Refusal("No API key provided via stdin.")
    process.wire.error("API key saved. Authentication is checked when you send a request.\n")
    return 0


def _login_status(process: Process, arguments: Arguments) -> int:
    logged_in = process.logged_in
    process.wire.error("API key configured - sk-emula***lated\n" if logged_in else "Not logged in\n")
    return int(not logged_in)


def _logout(process: Process, arguments: Arguments) -> int:
    process.wire.error("Successfully logged out\n" if process.logged_in else "Not logged in\n")
    return 0


def _features(process: Process, arguments: Arguments) -> int:
    from emulators.dialects.codex.features import FEATURES

    config, width = _configuration(process, arguments), max(map(len, FEATURES))
    rows = ((name, stage, settings.feature(config, name, on)) for name, (stage, on) in sorted(FEATURES.items()))
    process.wire.write("".join(f"{name:{width}}  {stage:17}  {jsontext.dumps(on)}\n" for name, stage, on in rows))
    return 0


def _models(process: Process, arguments: Arguments) -> int:
    catalogue = enumerate(models.catalogue(process.settings).items())
    process.wire.send({"models": [models.raw(slug, model, rank) for rank, (slug, model) in catalogue]})
    return 0


def _sandbox(process: Process, arguments: Arguments) -> int:
    from emulators.dialects.codex.permissions import Policy
    from emulators.runtime import waiting
    from emulators.toolkit import commands, sandbox

    if not arguments.words:
        raise Refusal("Error: sandbox command must not be empty")
    cwd = os.path.abspath(arguments.get("--cd") or ".")
    config = {"sandbox_mode": "read-only"} | _configuration(process, arguments, cwd)
    if profile := arguments.get("--permission-profile"):
        if profile not in PROFILES:
            raise NotEmulated("a permission profile of the user's own")
        config["sandbox_mode"] = PROFILES[profile]
    policy = Policy(config, cwd)
    start = policy.confinement(cwd).start if policy.confined else commands.Command
    try:
        command = start(arguments.words, cwd, merge=False)
    except sandbox.Unavailable as reason:
        raise Refusal(f"agentemu: the {policy.mode} sandbox cannot be set up, since {reason}") from None
    command.finish(waiting.wait, on_output=process.wire.write)
    process.wire.error(command.err.text)
    return command.exit_code


PROBES: dict[str, Callable[[Process, Arguments], int]] = {
    "codex": _interactive,
    "codex login": _login,
    "codex login status": _login_status,
    "codex logout": _logout,
    "codex features": _needs_command("codex features"),
    "codex features list": _features,
    "codex debug": _needs_command("codex debug"),
    "codex debug models": _models,
    "codex sandbox": _sandbox,
}
