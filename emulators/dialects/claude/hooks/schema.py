"""The shapes of hooks in settings, and which of the settings claude drops for a hook that is invalid."""

from emulators.dialects.claude.surface_hooks import EVENTS
from emulators.hints import Any, Iterator, Json
from emulators.protocols.notation import schema, tagged
from emulators.protocols.validation import mismatches

#: The events that decide whether a call runs.
GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")
_COMMON = {"if?": str, "timeout?": schema(float, exclusiveMinimum=0), "statusMessage?": str, "once?": bool}
_MAY_FAIL = _COMMON | {"onFailure?": ("continue", "block")}
_JUDGED = _COMMON | {"prompt": str, "model?": str}
_BACKGROUND = {"async?": bool, "asyncRewake?": bool, "rewakeMessage?": str, "rewakeSummary?": str}
_HANDLER = tagged(
    command={"command": str, "args?": [str], "shell?": ("bash", "powershell"), **_MAY_FAIL, **_BACKGROUND},
    http={"url": schema(str, pattern=r"^\s*[A-Za-z][\w+.-]*:"), "headers?": {"*": str}, "allowedEnvVars?": [str]}
    | _MAY_FAIL,
    mcp_tool={"server": str, "tool": str, "input?": dict, **_MAY_FAIL},
    prompt=_JUDGED | {"continueOnBlock?": bool},
    agent=_JUDGED,
)
_GROUPS = schema([{"matcher?": str, "hooks": [_HANDLER]}])
#: Settings whose keys are the user's own names, so that an event's name there means nothing.
_FREE_KEYS = ("hooks", "env", "mcpServers", "pluginConfigs", "enabledPlugins", "extraKnownMarketplaces")
_SEARCH_DEPTH = 3


class HookProblem:
    """An invalid entry. One that is `fatal` may have been meant as a guard, so nothing beside it is applied."""

    def __init__(self, path: str, message: str, fatal: bool) -> None:
        self.path, self.message, self.fatal = path, message, fatal


def remove_invalid(holder: Json) -> list[HookProblem]:
    """Removes the invalid entries from the `hooks` of these settings, and returns them."""
    table = holder.get("hooks", {})
    if not isinstance(table, dict):
        del holder["hooks"]
        is_fatal = isinstance(table, list) and any(isinstance(item, dict) for item in table)
        return [HookProblem("hooks", "must be an object", is_fatal)]
    if _is_group(table):
        return [HookProblem("hooks", "must be an object of events", True)]
    return [problem for event in list(table) for problem in _remove_invalid_of(table, event)]


def misplaced(values: Json) -> list[HookProblem]:
    """Finds hooks that stand outside the `hooks` of these settings."""
    others = {key: value for key, value in values.items() if key not in _FREE_KEYS}
    if _names_guard(others) or any(_holds_guard(value, key not in EVENTS.names) for key, value in others.items()):
        return [HookProblem("hooks", 'hooks are declared outside "hooks"', True)]
    return []


def _remove_invalid_of(table: Json, event: str) -> Iterator[HookProblem]:
    groups = table[event]
    if event not in EVENTS.names:
        del table[event]
        yield HookProblem(f"hooks.{event}", "is no hook event", _holds_guard(groups, not isinstance(groups, list)))
        return
    problems = mismatches(groups, _GROUPS)
    for problem in problems:
        is_fatal = (event in GUARD_EVENTS and groups is not None) or _holds_guard(groups, False)
        yield HookProblem(".".join(map(str, ("hooks", event, *problem.path))), problem.message, is_fatal)
    # A path is GROUP, "hooks", HOOK and so on. The innermost of the event, the group and the hook is dropped.
    invalid = {(event, *problem.path[: 3 if len(problem.path) >= 3 else 1]) for problem in problems}
    for path in sorted(invalid, key=lambda path: (len(path), path), reverse=True):
        holder: Any = table
        for key in path[:-1]:
            holder = holder[key]
        del holder[path[-1]]


def _names_guard(value: Json) -> bool:
    return any(value.get(event) not in (None, []) for event in GUARD_EVENTS)


def _is_group(value: Json) -> bool:
    hooks = value.get("hooks")
    if "matcher" not in value and any(key in EVENTS.names for key in value):
        return False
    if isinstance(hooks, dict):
        return "matcher" in value or "type" in hooks
    return isinstance(hooks, list) and bool(hooks)


def _holds_guard(value: object, groups_count: bool, depth: int = _SEARCH_DEPTH) -> bool:
    """Whether a guard's event is named inside the value; with `groups_count`, also hooks of no event."""
    if isinstance(value, list):
        return depth > 0 and any(_holds_guard(item, groups_count, depth - 1) for item in value)
    if not isinstance(value, dict):
        return False
    if _names_guard(value) or (groups_count and _is_group(value)):
        return True
    inside = ((inner, groups_count and key not in EVENTS.names) for key, inner in value.items())
    return depth > 0 and any(_holds_guard(inner, counts, depth - 1) for inner, counts in inside)
