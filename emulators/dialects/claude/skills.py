"""Skills and custom commands: finding them, and what using one changes."""

import os

from emulators.dialects.claude import agent_types, settings, skill_arguments, surface_hooks
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.hooks import sources
from emulators.hints import Iterator, Json
from emulators.toolkit import markdown
from emulators.toolkit.config import listing, read_text


class Skill:
    """`source` is "user", "project" or "plugin". A command is a file by itself, and so has no `folder`."""

    def __init__(self, name: str, path: str, source: str, folder: str = "", plugin: sources.HookOrigin | None = None):
        self.name, self.path, self.source, self.folder, self.plugin = name, path, source, folder, plugin
        text = (read_text(path) or "").replace("\r\n", "\n")
        self.fields, self.body = markdown.split(text)
        #: The white space at the file's end, which a body after front matter lacks.
        self._ending = "" if text == self.body else text[len(text.rstrip()) :]
        #: Whether its hooks have been added, which lasts for the process.
        self.used = False

    @property
    def description(self) -> str:
        first = self.body.strip().partition("\n")[0].lstrip("# ")
        return str(self.fields.get("description") or first)

    @property
    def names(self) -> list[str]:
        """All that it can be called by."""
        if not (self.folder and isinstance(own := self.fields.get("name"), str)):
            return [self.name]
        return [self.name, own, f"{self.name.partition(':')[0]}:{own}" if self.plugin else own]

    @property
    def source_name(self) -> str:
        return self.source if self.plugin else f"{self.source}Settings"

    @property
    def globs(self) -> list[str]:
        """The files that it is about, if it is on offer only once a tool has used one."""
        globs = [glob.strip() for text in settings.texts(self.fields.get("paths")) for glob in text.split(",")]
        return [] if "**" in globs else globs

    def is_on(self, field: str, default: bool = False) -> bool:
        return self.fields.get(field, default) in (True, "true")

    def tools(self, field: str) -> list[str]:
        return [self._filled(rule) for rule in agent_types.rules(self.fields, field)]

    def text(self, arguments: str, variables: dict[str, str]) -> str:
        """What the model is given."""
        names = " ".join(settings.texts(self.fields.get("arguments"))).split()
        text = self._filled(skill_arguments.filled(self.body + self._ending, arguments, names))
        for name, value in variables.items():
            text = text.replace(f"${{{name}}}", value)
        return f"Base directory for this skill: {self.folder}\n\n{text}" if self.folder else text

    def listed(self) -> Json:
        """Its entry in the answer to `initialize`."""
        entry: Json = {"name": self.name, "argumentHint": str(self.fields.get("argument-hint", ""))}
        if self.plugin and self.names[-1] != self.name:
            entry |= {"name": self.names[-1], "aliases": [self.names[1], self.name]}
        if self.plugin:
            return entry | {"description": f"({self.name.partition(':')[0]}) {self.description}"}
        ending = f" ({self.source})"
        return entry | {"description": self.description + ending, "source": self.source, "descriptionEnding": ending}

    def _filled(self, text: str) -> str:
        text = text.replace("${CLAUDE_SKILL_DIR}", self.folder) if self.folder else text
        return text.replace("${CLAUDE_PLUGIN_ROOT}", self.plugin.root) if self.plugin else text


def load(app: ClaudeApp) -> None:
    """Adds those of the user and of the project. Of two with one name, the first counts."""
    for kind, read in (("skills", skills_in), ("commands", commands_in)):
        for source, folder in agent_types.folders(app.arguments, app.home, app.workspace.root, kind):
            for skill in read(folder, source):
                if not (skill.folder and skill.globs) or skill.path in app.woken_skills:
                    app.skills.setdefault(skill.name, skill)
                else:
                    app.waiting_skills[skill.name] = skill


def skills_in(top: str, source: str, prefix: str = "", plugin: sources.HookOrigin | None = None) -> Iterator[Skill]:
    alone = plugin and os.path.isfile(f"{top}/SKILL.md")
    for folder in [top] if alone else [f"{top}/{name}" for name in listing(top)]:
        if os.path.isfile(path := f"{folder}/SKILL.md"):
            yield Skill(prefix + os.path.basename(folder), path, source, folder, plugin)


def commands_in(top: str, source: str, prefix: str = "", plugin: sources.HookOrigin | None = None) -> Iterator[Skill]:
    """A command in a subfolder is named `SUBFOLDER:NAME`."""
    if os.path.isfile(top):
        yield Skill(prefix + os.path.basename(top).removesuffix(".md"), top, source, "", plugin)
    for parent, _, names in sorted(os.walk(top)):
        for path in (os.path.join(parent, name) for name in sorted(names) if name.endswith(".md")):
            yield Skill(prefix + os.path.relpath(path, top)[:-3].replace("/", ":"), path, source, "", plugin)


def find(app: ClaudeApp, name: object) -> Skill | None:
    name = str(name).strip().removeprefix("/")
    return app.skills.get(name) or next((skill for skill in app.skills.values() if name in skill.names), None)


def use(app: ClaudeApp, skill: Skill) -> None:
    """Its hooks hold from now on, and its rules until the turn ends."""
    app.process.check_surface(surface_hooks.SKILL_FIELDS, _known(skill.fields), skill.path)
    if not skill.used:
        skill.used, plugin = True, skill.plugin
        origin = sources.HookOrigin(skill.path, plugin.root if plugin else skill.folder)
        origin.is_skill = True
        sources.add_front_matter(app.process, app.hooks, dict(skill.fields), origin)
    app.add_turn_rules("allow", skill.tools("allowed-tools"))
    app.add_turn_rules("deny", skill.tools("disallowed-tools"))


def _known(fields: Json) -> Json:
    """Skills are shared among tools, so they often have fields that claude does not read."""
    return {key: value for key, value in fields.items() if key in surface_hooks.SKILL_FIELDS.names}
