"""The kinds of agent: the built-in ones, and those that files, `--agents` and the client define.

A definition that is not built in also has `where`, its file or flag, and the `source` of its settings.
"""

import os

from emulators import files, jsontext
from emulators.dialects.claude import flags, settings, surface
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import Iterator, Json
from emulators.toolkit.config import ancestors, git_root
from emulators.toolkit.flags import Arguments

_NOT_FOR_READERS = ["Agent", "Edit", "EnterPlanMode", "ExitPlanMode", "NotebookEdit", "Write"]
_READ_ONLY = {"model": "inherit", "disallowedTools": _NOT_FOR_READERS}
#: These fields have no effect on the main agent.
SUBAGENT_FIELDS = ("background", "effort", "isolation", "maxTurns", "permissionMode", "skills")
INVALID = "Error: Invalid --agents configuration:\n"


def built_in(arguments: Arguments) -> Json:
    if settings.env_flag("CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS"):
        return {}
    found: Json = {"claude": {}, "general-purpose": {}}
    if "--safe-mode" not in arguments:
        found["statusline-setup"] = {"model": "sonnet"}
    if not settings.env_flag("CLAUDE_CODE_DISABLE_EXPLORE_PLAN_AGENTS"):
        found |= dict.fromkeys(("Explore", "Plan"), _READ_ONLY)
    return found


def defined(arguments: Arguments, home: str, cwd: str) -> Json:
    """The agents of files and of `--agents`. Of two with one name, the later counts."""
    if "--safe-mode" in arguments:
        return {}
    found: Json = {}
    if "--bare" not in arguments:
        for source, folder in folders(arguments, home, cwd, "agents"):
            found |= dict(_of_folder(folder, source))
    return found | _of_flag((arguments.get("--agents") or "").strip())


def located(definitions: Json, where: str) -> Json:
    """The definitions that the client has given."""
    return {name: settings.table(definitions, name) | {"where": where, "source": "flag"} for name in definitions}


def check_fields(process: Process, definition: Json, is_main: bool = False) -> None:
    """Journals what is not emulated of an agent that is about to be used."""
    if where := definition.get("where"):
        unused = ("where", "source", *(SUBAGENT_FIELDS if is_main else ()))
        process.check_surface(surface.AGENT_FIELDS, {k: v for k, v in definition.items() if k not in unused}, where)
        if is_main and any(rule.startswith(("Agent(", "Task(")) for rule in rules(definition, "tools")):
            process.unemulated("limit on the types of subagent, as in tools: Agent(NAME)", where)


def make_memory_folder(definition: Json, name: str, home: str, cwd: str) -> None:
    """For an agent that keeps notes of its own."""
    tops = {"user": f"{home}/agent-memory", "project": f"{cwd}/.claude/agent-memory"}
    if top := (tops | {"local": f"{cwd}/.claude/agent-memory-local"}).get(str(definition.get("memory"))):
        try:
            os.makedirs(f"{top}/{name.replace(':', '-').replace('/', '-')}", exist_ok=True)
        except (OSError, ValueError):
            pass  # the agent's own call then says so


def rules(definition: Json, key: str) -> list[str]:
    return flags.tool_list(settings.texts(definition.get(key)))


def folders(arguments: Arguments, home: str, cwd: str, kind: str) -> Iterator[tuple[str, str]]:
    """Where agents, skills or commands are looked for, each with its source."""
    sources = settings.sources(arguments)
    if "user" in sources:
        yield "user", f"{home}/{kind}"
    if "project" in sources:
        own_home = files.expand_home("~")
        above = [folder for folder in ancestors(cwd, git_root(cwd) or own_home) if folder != own_home]
        for folder in (*map(os.path.abspath, arguments.all("--add-dir")), *reversed(above)):
            yield "project", f"{folder}/.claude/{kind}"


def _of_folder(folder: str, source: str) -> Iterator[tuple[str, Json]]:
    for parent, _, names in sorted(os.walk(folder)):
        for path in (os.path.join(parent, name) for name in sorted(names) if name.endswith(".md")):
            from emulators.toolkit import markdown

            fields, body = markdown.read(path)
            if all(isinstance(fields.get(key), str) and fields[key] for key in ("name", "description")):
                yield fields["name"], fields | {"prompt": body, "where": path, "source": source}


def _of_flag(given: str) -> Json:
    if not given:
        return {}
    try:
        found = jsontext.loads(files.read(given) if os.path.isfile(given) else given)
    except ValueError as error:
        raise Refusal(f"{INVALID}invalid JSON: JSON Parse error: {error}") from None
    if not isinstance(found, dict):
        raise Refusal(f"{INVALID}expected an object")
    from emulators.dialects.claude.settings_check import type_errors

    shape = {"*": {"description": str, "tools?": [str], "disallowedTools?": [str], "prompt": str, "model?": str}}
    if problems := type_errors(found, shape):
        raise Refusal(INVALID + "\n".join(f"{path}: Invalid input: {why}" for path, why in problems))
    return located(found, "--agents")
