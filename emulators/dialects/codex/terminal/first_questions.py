"""What codex asks before it opens a thread: whether to trust the folder and the hooks."""

import os
import termios

from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.terminal.client import CodexTerminalClient
from emulators.dialects.codex.terminal.dialogs import QUIT, CodexDialog
from emulators.engine.process import Process
from emulators.errors import NotEmulated, Refusal
from emulators.runtime.waiting import WaitingFor
from emulators.toolkit.config import git_root


def confirm_dumb_terminal(process: Process) -> None:
    process.wire.error('WARNING: TERM is set to "dumb".\nContinue anyway? [y/N]: ')
    with WaitingFor("an answer to whether to go on with TERM=dumb"):
        answer = os.read(0, 1024).strip().lower()
    if answer not in (b"y", b"yes"):
        raise Refusal('ERROR: Refusing to start the interactive TUI because TERM is set to "dumb".')


def is_no_project(config: CodexConfig, cwd: str) -> bool:
    return config.trust.level is None and not (git_root(cwd) or config.trust.folders)


def trust_folder(client: CodexTerminalClient, config: CodexConfig, cwd: str) -> bool:
    """Returns False if the user quits."""
    if config.trust.level == "trusted" or is_no_project(config, cwd):
        return True
    root = config.trust.key
    note = ["Note: Trusting will apply to the repository root:", root, ""] if root != cwd else []
    lines = ["Folder access", cwd, "", *note, "Trust this folder? Your trust decision will be saved.", ""]
    options = ["Trust and continue", "Back to Agent Command Center"]
    if config.trust.level == "untrusted":
        lines = ["Folder access", cwd, "", "Config, hooks, and exec policies from untrusted folders stay disabled.", ""]
        options[0] = "Open restricted"
    dialog = CodexDialog("the trust dialog", lines, options, "\nenter continue · esc back · ^c quit", {"ctrl-d": QUIT})
    dialog.confirmed = [0]
    termios.tcflush(0, termios.TCIFLUSH)  # what was typed before the question does not answer it
    if (choice := client.view.choose(dialog)) not in (0, QUIT):
        raise NotEmulated("the Agent Command Center")
    if choice == 0:
        client.settings.trust(config)
    return choice == 0


def trust_hooks(client: CodexTerminalClient, config: CodexConfig) -> None:
    from emulators.dialects.codex.hook_config import HookDiscovery

    if not (hooks := [hook for hook in HookDiscovery(client.process, config).hooks if hook.trust != "trusted"]):
        return
    count = "1 hook is" if len(hooks) == 1 else f"{len(hooks)} hooks are"
    lines = ["Hooks need review", f"{count} new or changed.", "Hooks can run outside the sandbox after you trust them."]
    options = ["Review hooks", "Trust all and continue", "Continue without trusting (hooks won't run)"]
    dialog = CodexDialog("the dialog that reviews hooks", [*lines, "", ""], options, "\nenter confirm · esc skip")
    dialog.confirmed = [1]
    if (choice := client.view.choose(dialog)) == 0:
        client.process.unemulated("screen that reviews hooks (they stay untrusted)", "the terminal")
    elif choice == 1:
        import tomllib

        from emulators import files
        from emulators.dialects.codex import settings_file
        from emulators.toolkit.config import merged

        with settings_file.locked(path := client.settings.saved):
            try:
                values = tomllib.loads(files.read(path).decode("utf-8-sig"))
            except FileNotFoundError:
                values = {}
            state = {hook.key: {"trusted_hash": hook.hash} for hook in hooks}
            settings_file.save(path, merged(values, {"hooks": {"state": state}}))
