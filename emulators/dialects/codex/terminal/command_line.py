"""A terminal mode's command line: what is refused, and the defaults outside a project."""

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
    settings.refuse_unknown_keys(config, "--strict-config" in arguments)
    mode = flags.thread_parameters(arguments, cwd)["sandbox"] or config.get("sandbox_mode")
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
