"""Output styles: which there are, and the text that the chosen one gives the model."""

from __future__ import annotations

import os

from emulators.dialects.claude import agent_types, flags
from emulators.dialects.claude.app import ClaudeApp
from emulators.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from emulators.dialects.claude.skills import Skill

#: The texts of these are the vendor's, so only their names are known here.
BUILT_IN = ("default", "Proactive", "Concise", "Explanatory", "Learning")


def names(app: ClaudeApp) -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *own(app)]))


def own(app: ClaudeApp) -> dict[str, Skill]:
    """The styles of plugins, of the user and of the project, by name. They are written as commands are."""
    if flags.is_minimal(app.arguments):
        return {}
    folders = agent_types.folders(app.arguments, app.home, app.workspace.root, "output-styles")
    found: dict[str, Skill] = {}
    for prefix, top in [*app.style_folders, *(("", top) for _, top in folders)]:
        if os.path.exists(top):
            from emulators.dialects.claude.skills import commands_in

            styles = commands_in(top, "plugin" if prefix else "")
            found |= {f"{prefix}{it.fields.get('name') or os.path.basename(it.path)[:-3]}": it for it in styles}
    return found


def add_to(context: list[str], app: ClaudeApp) -> None:
    """Gives the model the style in force, unless it has it. A plugin may force one of its own."""
    styles = own(app)
    forced = (style for style in styles.values() if style.source == "plugin" and style.is_on("force-for-plugin"))
    if (style := next(forced, styles.get(app.settings.get("outputStyle", "")))) and style.body not in context:
        context.append(style.body)
