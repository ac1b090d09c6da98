"""The formatters that opencode runs on a file once a tool has changed it, if the `formatter` setting is on."""

import os
import shutil

from emulators import jsontext
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.settings import is_set
from emulators.hints import Json, Wait
from emulators.runtime import waiting
from emulators.toolkit.commands import Command
from emulators.toolkit.config import read_text

SCRIPTS = "js jsx mjs cjs ts tsx mts cts"
WEB = f"{SCRIPTS} html htm css scss sass less vue svelte json jsonc yaml yml toml xml md mdx graphql gql"
#: Each built-in formatter's command, which the file's path follows, and its extensions. They run in this order.
BUILT_IN = {
    "biome": ("biome format --write", WEB),
    "clang-format": ("clang-format -i", "c cc cpp cxx c++ h hh hpp hxx h++ ino C H"),
    "cljfmt": ("cljfmt fix --quiet", "clj cljs cljc edn"),
    "dart": ("dart format", "dart"),
    "dfmt": ("dfmt -i", "d"),
    "gleam": ("gleam format", "gleam"),
    "gofmt": ("gofmt -w", "go"),
    "htmlbeautifier": ("htmlbeautifier", "erb html.erb"),
    "ktlint": ("ktlint -F", "kt kts"),
    "latexindent": ("latexindent -w -s", "tex"),
    "mix": ("mix format", "ex exs eex heex leex neex sface"),
    "nixfmt": ("nixfmt", "nix"),
    "ocamlformat": ("ocamlformat -i", "ml mli"),
    "ormolu": ("ormolu -i", "hs"),
    "oxfmt": ("oxfmt", SCRIPTS),
    "pint": ("./vendor/bin/pint", "php"),
    "prettier": ("prettier --write", WEB),
    "air": ("air format", "R"),
    "rubocop": ("rubocop --autocorrect", "rb rake gemspec ru"),
    "ruff": ("ruff format", "py pyi"),
    "rustfmt": ("rustfmt", "rs"),
    "shfmt": ("shfmt -w", "sh bash"),
    "standardrb": ("standardrb --fix", "rb rake gemspec ru"),
    "terraform": ("terraform fmt", "tf tfvars"),
    "uv": ("uv format --", "py pyi"),
    "zig": ("zig fmt", "zig zon"),
}
#: A setting under one of these names replaces the built-in formatter. For the others, it changes what it names.
REPLACED = ("clang-format", "air", "uv")
PROBE_SECONDS = 30


def run(project: Project, path: str, wait: Wait) -> bool:
    """Formats the file, and returns whether a formatter is for it. One that fails is ignored."""
    fitting = [item for item in _configured(project).items() if os.path.splitext(path)[1] in item[1]["extensions"]]
    commands = [(command, one) for name, one in fitting if (command := _command(project, name, one))]
    for command, one in commands:
        argv = [word.replace("$FILE", path, 1) for word in command]
        Command(argv, project.directory, one.get("environment")).finish(wait)
    return bool(commands)


def statuses(project: Project) -> list[Json]:
    """The body of `GET /formatter`."""
    return [
        {"name": name, "extensions": one["extensions"], "enabled": bool(_command(project, name, one))}
        for name, one in _configured(project).items()
    ]


def _configured(project: Project) -> dict[str, Json]:
    setting = project.config.get("formatter", False)
    if setting is False:
        return {}
    found: dict[str, Json] = {
        name: {"extensions": [f".{ending}" for ending in endings.split()]} for name, (_, endings) in BUILT_IN.items()
    }
    for name, given in ({} if setting is True else setting).items():
        together = ("ruff", "uv") if name in ("ruff", "uv") else (name,)
        if any(setting.get(one, {}).get("disabled") for one in together):
            found = {other: one for other, one in found.items() if other not in together}
        else:
            usual = found[name] if name in found and name not in REPLACED else {"extensions": [], "command": []}
            found[name] = usual | given
    return found


def _command(project: Project, name: str, formatter: Json) -> list[str]:
    """Empty if the formatter is not in use."""
    if "command" in formatter:
        return list(formatter["command"])
    command = [*BUILT_IN[name][0].split(), "$FILE"]
    if name in ("biome", "oxfmt", "prettier"):
        if _project_uses(project, name):
            project.context.process.unemulated("a formatter that opencode installs from npm", name)
        return []
    return command if (name == "pint" or shutil.which(command[0])) and _project_uses(project, name) else []


def _project_uses(project: Project, name: str) -> bool:
    def texts(*names: str) -> list[str]:
        paths = (os.path.join(folder, one) for one in names for folder in project.ancestors)
        return [text for text in map(read_text, paths) if text is not None]

    def answer(*argv: str) -> Command:
        return Command(argv, project.directory).finish(waiting.wait, PROBE_SECONDS)

    match name:
        case "biome":
            return bool(texts("biome.json", "biome.jsonc"))
        case "clang-format" | "ocamlformat":
            return bool(texts(f".{name}"))
        case "oxfmt" if not (is_set("OPENCODE_EXPERIMENTAL_OXFMT") or is_set("OPENCODE_EXPERIMENTAL")):
            return False
        case "oxfmt" | "prettier":
            return any(_depends(text, name, "dependencies", "devDependencies") for text in texts("package.json"))
        case "pint":
            return any(_depends(text, "laravel/pint", "require", "require-dev") for text in texts("composer.json"))
        case "ruff":
            nearest = (text for one in ("requirements.txt", "pyproject.toml", "Pipfile") for text in texts(one)[:1])
            return bool(texts("ruff.toml", ".ruff.toml")) or any("ruff" in text for text in nearest)
        case "uv":
            return not _command(project, "ruff", {}) and answer("uv", "format", "--help").status == 0
        case "air":
            line = answer("air", "--help").out.text.partition("\n")[0]
            return "R language" in line and "formatter" in line
    return True


def _depends(manifest: str, package: str, *keys: str) -> bool:
    try:
        return any(package in jsontext.loads(manifest).get(key, ()) for key in keys)
    except (ValueError, AttributeError, TypeError):
        return False
