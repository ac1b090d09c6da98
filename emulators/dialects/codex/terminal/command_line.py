"""A terminal mode's command line: what is refused, and the thread that it asks for."""

import os

from emulators.dialects.codex import flags, settings
from emulators.dialects.codex.client import CodexClient
from emulators.dialects.codex.layers import CodexConfig
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.toolkit.flags import Arguments


def checked(client: CodexClient, command: str, arguments: Arguments, cwd: str) -> CodexConfig:
    """The configuration, unless codex refuses to start."""
    if flags.BYPASS in arguments and "--ask-for-approval" in arguments:
        names = {flags.BYPASS: f"'{flags.BYPASS}'", "--ask-for-approval": "'--ask-for-approval <APPROVAL_POLICY>'"}
        first, second = (names[flag] for flag in arguments.flags if flag in names)
        raise flags.refusal(f"the argument {first} cannot be used with {second}", flags.usage(command))
    if not os.path.isdir(cwd):
        raise Refusal("Error: No such file or directory (os error 2)")
    config = client.settings.load(cwd)
    for descriptor, name in enumerate(("stdin", "stdout")):
        if not os.isatty(descriptor):
            raise Refusal(f"Error: {name} is not a terminal")
    if problem := settings.unusable(config):
        raise Refusal(f"Error loading configuration: {problem}")
    if unknown := settings.unknown_key(config, "sessionFlags"):
        raise Refusal(f"Error: unknown configuration field `{unknown[0]}` for -c/--config.")
    if "--strict-config" in arguments and (unknown := settings.unknown_key(config, "user", "project")):
        raise Refusal(f"Error loading config.toml:\n{unknown[1].path}: unknown configuration field `{unknown[0]}`")
    mode = parameters(arguments, cwd)["sandbox"] or config.get("sandbox_mode")
    if mode == "read-only" and (folders := ", ".join(arguments.all("--add-dir"))):
        why = "the effective permissions do not allow additional writable roots"
        raise Refusal(f"Error adding directories: Ignoring --add-dir ({folders}) because {why}.")
    return config


def outside_a_project(config: CodexConfig, params: Json) -> Json:
    """There codex may write by default, and refuses what would need approval."""
    if params["sandbox"] or config.keys() & {"sandbox_mode", "default_permissions", "permissions"}:
        return {}
    refused = dict.fromkeys(("sandbox_approval", "rules", "skill_approval"), False)
    granular = {"granular": refused | {"request_permissions": True, "mcp_elicitations": True}}
    approval = params["approvalPolicy"] or (None if "approval_policy" in config else granular)
    return {"permissions": ":workspace", "approvalPolicy": approval}


def parameters(arguments: Arguments, cwd: str) -> Json:
    bypass = flags.BYPASS in arguments
    return {
        "cwd": cwd,
        "runtimeWorkspaceRoots": [os.path.normpath(os.path.join(cwd, path)) for path in arguments.all("--add-dir")],
        "model": arguments.get("--model"),
        "sandbox": "danger-full-access" if bypass else arguments.get("--sandbox"),
        "approvalPolicy": "never" if bypass else arguments.get("--ask-for-approval"),
        "threadSource": "user",
        "config": {"bypass_hook_trust": True} if "--dangerously-bypass-hook-trust" in arguments else {},
    }
