"""The files that pi gathers from its flags, its home and the project: extensions, skills, templates, instructions."""

import os

from emulators import files
from emulators.dialects.pi.settings import PiSettings, lookup, read_json
from emulators.hints import Callable, Iterator, Json
from emulators.toolkit.config import ancestors, listing, read_text

CONTEXT_FILES = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
MAX_DEPTH = 8


class MarkdownResource:
    """A skill or a prompt template. `source` is its `sourceInfo`."""

    def __init__(self, source: Json) -> None:
        from emulators.toolkit import markdown

        self.source, self.path = source, source["path"]
        fields, self.body = markdown.read(self.path)
        self.fields = {key: value for key, value in fields.items() if isinstance(value, str)}


class Resources:
    def __init__(self, settings: PiSettings) -> None:
        self.settings = settings
        self._arguments = arguments = settings.arguments
        self._present = {folder: listing(folder) for folder in settings.folders}
        self.preamble = self._instructions(arguments.all("--system-prompt")[-1:], "SYSTEM.md")
        self.addendum = self._instructions(arguments.all("--append-system-prompt"), "APPEND_SYSTEM.md")
        self.skills: dict[str, MarkdownResource] = {}
        for skill in map(MarkdownResource, self._sources("skills", "--skill", "--no-skills", _skill_files)):
            if skill.fields.get("description"):
                name = skill.fields.get("name") or os.path.basename(os.path.dirname(skill.path))
                self.skills.setdefault(name, skill)
        self.templates: dict[str, MarkdownResource] = {}
        for source in self._sources("prompts", "--prompt-template", "--no-prompt-templates", _template_files):
            self.templates.setdefault(os.path.basename(source["path"]).removesuffix(".md"), MarkdownResource(source))

    def has(self, name: str) -> bool:
        return any(name in names for names in self._present.values())

    def extensions(self) -> list[Json]:
        """Returns the `sourceInfo` of each extension."""
        return self._sources("extensions", "--extension", "--no-extensions", _extension_files)

    def context_files(self) -> list[tuple[str, str]]:
        """Returns each instruction file's path and text: the home's, then from the root down to the cwd."""
        if "--no-context-files" in self._arguments:
            return []
        found = []
        for folder in (self.settings.home, *ancestors(self.settings.cwd)[::-1]):
            for name in CONTEXT_FILES:
                if (text := read_text(path := os.path.join(folder, name))) is not None:
                    found.append((path, text))
                    break
        return found

    def _instructions(self, given: list[str], name: str) -> str:
        """Joins the flags' values, each a file's path or else the text itself. With none, reads the file `name`."""
        given = given or [os.path.join(folder, name) for folder, names in self._present.items() if name in names][:1]
        return "\n\n".join(value if (text := read_text(value)) is None else text for value in given)

    def _sources(self, kind: str, flag: str, off: str, expand: Callable[[str], Iterator[str]]) -> list[Json]:
        origin = "cli" if kind == "extensions" else "local"
        places: list[tuple[str, Json]] = [
            (os.path.join(self.settings.cwd, files.expand_home(path)), {"source": origin, "scope": "temporary"})
            for path in self._arguments.all(flag)
            if not path.startswith("builtin:")
        ]
        for folder, scope in () if off in self._arguments else self.settings.folders.items():
            for path in lookup(self.settings.by_folder[folder], kind, []):
                if isinstance(path, str) and os.path.exists(path := os.path.join(folder, files.expand_home(path))):
                    places.append((path, {"source": "local", "scope": scope}))
            if kind in self._present[folder]:
                places.append((os.path.join(folder, kind), {"source": "auto", "scope": scope, "baseDir": folder}))
        found: dict[str, Json] = {}
        for place, source in places:
            for path in map(os.path.normpath, expand(place)):
                found.setdefault(path, {"path": path, **source, "origin": "top-level"})
        return list(found.values())


def _inside(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in listing(folder) if name[0] != "." and name != "node_modules"]


def _template_files(path: str) -> Iterator[str]:
    return (file for file in (path, *_inside(path)) if file.endswith(".md") and os.path.isfile(file))


def _skill_files(path: str, depth: int = 0) -> Iterator[str]:
    if os.path.isfile(own := os.path.join(path, "SKILL.md")):
        yield own
    elif depth < MAX_DEPTH:
        yield from () if depth else _template_files(path)
        for inner in filter(os.path.isdir, _inside(path)):
            yield from _skill_files(inner, depth + 1)


def _extension_files(path: str) -> Iterator[str]:
    """Yields the extensions at a path. A missing path is passed on, for the loader to report."""
    if not os.path.isdir(path):
        yield path
    elif entries := _entry_points(path):
        yield from entries
    else:
        for inner in _inside(path):
            yield from [inner] if inner.endswith((".ts", ".js")) else _entry_points(inner)


def _entry_points(folder: str) -> list[str]:
    def existing(names: list[str]) -> list[str]:
        return [path for name in names if os.path.exists(path := os.path.join(folder, str(name)))]

    declared = existing(lookup(read_json(os.path.join(folder, "package.json")), "pi.extensions", []))
    scripts = [file for path in declared for file in (_inside(path) or [path]) if file.endswith(("ts", "js"))]
    return scripts or existing(["index.ts", "index.js"])[:1]
