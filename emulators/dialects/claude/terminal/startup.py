"""The dialogs before the conversation: trust, a project's MCP servers, bypass mode, and a session to resume."""

import os
from contextlib import suppress

from emulators import files
from emulators.dialects.claude import frames, layers, settings, store, trust
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.spec import STORES
from emulators.engine.process import SIGHUP, Process
from emulators.errors import Refusal
from emulators.hints import Callable, Iterator, Json
from emulators.protocols.terminal.inputs import Menu
from emulators.protocols.terminal.keys import Key
from emulators.protocols.terminal.screen import ALTERNATE_SCREEN, Terminal
from emulators.protocols.terminal.text import wrapped
from emulators.runtime.waiting import WaitingFor
from emulators.toolkit.config import ancestors, git_root
from emulators.toolkit.flags import Arguments
from emulators.toolkit.rows import read_rows

CONFIRM = "enter to confirm · esc to cancel"
SKIP_BYPASS = "skipDangerousModePermissionPrompt"
SERVER_OPTIONS = (
    "Use this MCP server",
    "Use this and all future MCP servers in this project",
    "Continue without using this MCP server",
)


class ClaudeStartup:
    def __init__(self, process: Process, arguments: Arguments, terminal: Terminal, keys: Iterator[list[Key]]) -> None:
        self._process, self._arguments, self._terminal, self._keys = process, arguments, terminal, keys
        self._home, self._cwd = process.named_home("CLAUDE_CONFIG_DIR"), os.getcwd()

    def ask_for_trust(self) -> None:
        process, top = self._process, git_root(self._cwd)
        folders = [self._cwd] if top else ancestors(self._cwd)
        if any(trust.is_trusted(process, self._home, folder) for folder in folders):
            return
        lines = ["Trust this folder?", "", self._cwd, ""]
        chosen = self._ask(
            "the trust dialog", lines, Menu(("No, exit", "Yes, I trust this folder"), numbered=False), " "
        )
        if chosen != 1:
            self._terminal.restore()
            process.wire.write("\nClaude Code didn't start because this folder isn't trusted.\n")
            process.exit(0 if chosen is None else 1)
        process.trusted, root = True, settings.project_root(self._cwd)
        if root != files.expand_home("~"):
            accepted = {"projects": {root: {"hasTrustDialogAccepted": True}}}
            _add_to(f"{process.home('CLAUDE_CONFIG_DIR', stores=STORES)}/.claude.json", accepted)

    def ask_about_servers(self) -> None:
        """Asks about each server of a `.mcp.json` that the settings do not decide."""
        paths = [path for folder in ancestors(self._cwd) if os.path.exists(path := f"{folder}/.mcp.json")]
        if not paths or "--strict-mcp-config" in self._arguments or "project" not in settings.sources(self._arguments):
            return
        known = [layer.values for layer in layers.load(self._process, self._arguments, self._home, self._cwd)[0]]
        known.append(settings.project_record(self._home, self._cwd))
        if any(values.get("enableAllProjectMcpServers") for values in known):
            return
        keys = ("enabledMcpjsonServers", "disabledMcpjsonServers")
        decided = {name for values in known for key in keys for name in settings.texts(values.get(key))}
        names = {name for path in paths for name in settings.table(settings.read(path) or {}, "mcpServers")} - decided
        if len(names) > 1:
            self._process.unemulated("single dialog for several new MCP servers", paths[0])
        for name in sorted(names):
            lines, menu = [f"New MCP server found in this project: {name}", ""], Menu(SERVER_OPTIONS, 2, numbered=False)
            chosen = self._ask("the dialog about an MCP server", lines, menu, keys="enter to confirm · esc to reject")
            decision: Json = {keys[chosen not in (0, 1)]: [name]}
            if chosen == 1:
                decision["enableAllProjectMcpServers"] = True
            _add_to(settings.path_of("local", self._home, self._cwd), decision)
            if chosen == 1:
                return

    def ask_about_bypass(self, app: ClaudeApp) -> None:
        is_accepted = any(layer.values.get(SKIP_BYPASS) for layer in app.layers if layer.source != "project")
        if not app.may_bypass or is_accepted:
            return
        if (settings.read(f"{self._home}/.claude.json") or {}).get("bypassPermissionsModeAccepted"):
            return
        lines = ["WARNING: Claude Code running in Bypass Permissions mode", ""]
        chosen = self._ask("the bypass dialog", lines, Menu(("No, exit", "Yes, I accept"), numbered=False))
        if chosen != 1:
            self._process.exit(0 if chosen is None else 1)
        _add_to(path := f"{app.writable_home()}/settings.json", {SKIP_BYPASS: True})
        app.watch.ignore_change(path)

    def ask_for_session(self, app: ClaudeApp) -> None:
        """For `--resume` without a session, lists those of the folder, the latest first."""
        folder = store.project(app.writable_home(), app.workspace.root)
        if "--continue" in self._arguments and not store.newest(folder):
            raise Refusal("No conversation found to continue")
        if "--resume" not in self._arguments or self._arguments.get("--resume"):
            return
        paths = store.session_files(folder)
        self._process.unemulated("search, preview and details in the list of sessions", "--resume")
        self._terminal.add_mode(ALTERNATE_SCREEN)
        self._terminal.set_title("claude · resume")
        menu = Menu([_title(path) for path in paths] or ["No conversations found"], numbered=False)
        chosen = self._ask("the list of sessions", ["Resume session", ""], menu, keys="enter to resume · esc to close")
        self._terminal.set_title("")
        if chosen is None or not paths:
            self._process.exit(1)
        self._arguments.flags["--resume"] = [paths[chosen]]

    def _ask(self, name: str, lines: list[str], menu: Menu, indent: str = "  ", keys: str = CONFIRM) -> int | None:
        """The option that is chosen, or None for Escape."""
        terminal = self._terminal

        def draw() -> None:
            options = [f"{'❯' if at == menu.selected else ' '} {text}" for at, text in enumerate(menu.options)]
            rows = wrapped("\n".join([*lines, *options, "", keys]), terminal.columns, indent, indent)
            terminal.draw(["", "─" * terminal.columns, *rows])

        terminal.on_resize = draw
        draw()
        with WaitingFor(f"a key in {name}"):
            chosen = self._choice(menu, draw)
        terminal.on_resize = lambda: None
        if chosen or not menu.options[0].startswith("No, exit"):
            terminal.draw([])
        return chosen

    def _choice(self, menu: Menu, draw: Callable[[], None]) -> int | None:
        last = ""
        for batch in self._keys:
            for key in batch:
                if key.name == last and last in ("ctrl-c", "ctrl-d"):
                    self._process.exit(1)
                last = key.name
                if (chosen := menu.press(key)) is not None or key.name == "escape":
                    return chosen
            draw()
        raise Refusal("The terminal was closed.", 128 + SIGHUP)


def _title(path: str) -> str:
    rows = read_rows(path)
    first = next((frames.text_of(row["message"].get("content")) for row in rows if "promptSource" in row), "")
    return " ".join(str(store.last(rows, "custom-title").get("customTitle") or first).split())[:80]


def _add_to(path: str, values: Json) -> None:
    """Merges the values into a JSON file. One that is invalid stays as it is."""
    if (known := settings.read(path)) is not None:
        import json

        from emulators.toolkit import edits

        with suppress(OSError):  # then it asks again next time
            edits.write(path, json.dumps(settings.merged(known, values), indent=2) + "\n")
