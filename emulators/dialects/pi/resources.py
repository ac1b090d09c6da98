"""The files that pi gathers from its flags, its home and the project: extensions, skills, templates, instructions."""

import os

from emulators import files
from emulators.dialects.pi import surface
from emulators.dialects.pi.settings import PiSettings, absolute
from emulators.hints import Json
from emulators.toolkit.config import ancestors, git_root, listing, read_text

CONTEXT_FILES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
KINDS = ("extensions", "skills", "prompts")
#: The extensions that pi ships.
BUILT_IN = ("llama.cpp", "codemode", "tool-search", "mcp")


class MarkdownResource:
    """A skill or a prompt template. `source` is its `sourceInfo`."""

    def __init__(self, source: Json) -> None:
        self.source, self.path = source, source["path"]
        self.body = (read_text(self.path) or "").replace("\r\n", "\n").replace("\r", "\n")
        fields: Json | None = {}
        if self.body.startswith("---") and (end := self.body.find("\n---", 3)) > 0:
            from emulators.toolkit.front_matter import strict_fields

            fields, self.body = strict_fields(self.body[4:end]), self.body[end + 4 :].strip()
        #: Whether its front matter is YAML, which `description: a: b` is not.
        self.valid, fields = fields is not None, fields or {}
        self.fields = {key: value for key, value in fields.items() if isinstance(value, str)}
        self.hidden = fields.get("disable-model-invocation") is True


class Resources:
    def __init__(self, settings: PiSettings) -> None:
        self.settings = settings
        self._arguments = arguments = settings.arguments
        self._present = {folder: listing(folder) for folder in settings.folders.values()}
        for folder, names in self._present.items():
            for name in set(names).intersection(surface.listed_gaps(surface.FILES)):
                settings.process.check_surface(surface.FILES, [name], os.path.join(folder, name))
        self.preamble = self._instructions(arguments.all("--system-prompt")[-1:], "SYSTEM.md")
        self.addendum = self._instructions(arguments.all("--append-system-prompt"), "APPEND_SYSTEM.md")
        #: The `sourceInfo` of each of the user's extensions, in order, and the names of pi's own that are on.
        self.extensions: list[Json] = []
        self.built_in = set() if "--no-extensions" in arguments else set(BUILT_IN)
        self.skills: dict[str, MarkdownResource] = {}
        self.templates: dict[str, MarkdownResource] = {}
        shared = self._shared_skills()
        named = "--extension" in arguments or any(
            key in values for key in (*KINDS, "packages") for values in settings.by_scope.values()
        )
        if named or shared or any(map(self.has, KINDS)):
            from emulators.dialects.pi.discovery import sources

            found, self.built_in = sources.gather(settings, KINDS, BUILT_IN, shared)
            self.extensions = found["extensions"]
            self._add(found["skills"], found["prompts"])
        if "--no-mcp" in arguments:
            self.built_in.discard("mcp")
        self.add_paths(arguments.all("--skill"), arguments.all("--prompt-template"), settings.cwd, source="local")

    def has(self, name: str) -> bool:
        return any(name in names for names in self._present.values())

    def listed_skills(self) -> dict[str, MarkdownResource]:
        """Returns those that the model is told of."""
        return {name: skill for name, skill in self.skills.items() if not skill.hidden}

    def drop_replaced_mcp(self, commands: list[str]) -> None:
        """Switches pi's own MCP support off if an extension has registered its command."""
        if "mcp" in commands and "mcp" in self.built_in:
            self.built_in.remove("mcp")
            self.settings.warn('Extension package "builtin:mcp": not loaded, since another extension registers /mcp.')

    def add_paths(self, skills: list[str], templates: list[str], cwd: str, **source: str) -> None:
        """Adds the files and folders that a flag or an extension names."""
        if skills or templates:
            from emulators.dialects.pi.discovery import folders

            rest = {**source, "scope": "temporary", "origin": "top-level"}
            skills = folders.collect("skills", [absolute(path, cwd) for path in skills])
            templates = folders.collect("prompts", [absolute(path, cwd) for path in templates], deep=False)
            sources = {path: {"path": path, "baseDir": os.path.dirname(path), **rest} for path in skills + templates}
            self._add([sources[path] for path in skills], [sources[path] for path in templates])

    def context_files(self) -> list[tuple[str, str]]:
        """Returns each instruction file's path and text: the home's, then from the root down to the cwd."""
        if "--no-context-files" in self._arguments:
            return []
        found = {}
        for folder in (self.settings.home, *ancestors(self.settings.project)[::-1]):
            for name in CONTEXT_FILES:
                if (text := read_text(path := os.path.join(folder, name))) is not None:
                    found[path] = text
                    break
        return list(found.items())

    def _add(self, skills: list[Json], templates: list[Json]) -> None:
        """Of two with one name, the first counts."""
        for skill in self._read(skills):
            if skill.fields.get("description"):
                name = skill.fields.get("name") or os.path.basename(os.path.dirname(skill.path))
                self.skills.setdefault(name, skill)
        for template in self._read(templates):
            self.templates.setdefault(os.path.basename(template.path).removesuffix(".md"), template)

    def _read(self, sources: list[Json]) -> list[MarkdownResource]:
        found = [MarkdownResource(source) for source in sources if source["path"].endswith(".md")]
        for path in (one.path for one in found if not one.valid):
            message = f"pi leaves out {path}, since its front matter is not valid YAML"
            self.settings.process.journal.record({"event": "warning", "message": message})
        return [one for one in found if one.valid]

    def _shared_skills(self) -> dict[str, str]:
        """Returns each `.agents` folder that has skills, with its scope."""
        cwd = self.settings.project
        scopes = dict.fromkeys(ancestors(cwd, git_root(cwd)) if self.settings.trusted else (), "project")
        scopes[files.expand_home("~")] = "user"
        folders = {os.path.join(folder, ".agents"): scope for folder, scope in scopes.items()}
        return {folder: scope for folder, scope in folders.items() if os.path.isdir(os.path.join(folder, "skills"))}

    def _instructions(self, given: list[str], name: str) -> str:
        """Joins the flags' values, each a file's path or else the text itself. With none, reads the file `name`."""
        given = given or [os.path.join(folder, name) for folder, names in self._present.items() if name in names][:1]
        return "\n\n".join(value if (text := read_text(value)) is None else text for value in given)
