"""The variables that a command sees, by `shell_environment_policy`."""

import os
from fnmatch import fnmatchcase

from emulators.dialects.codex.layers import CodexConfig
from emulators.hints import Json
from emulators.toolkit.config import merged

KEY = "shell_environment_policy"
CORE = ("PATH", "SHELL", "TMPDIR", "TEMP", "TMP", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "LOGNAME", "USER")
INHERITED = {"all": ("*",), "core": CORE, "none": ()}
DEFAULT_EXCLUDES = ("*KEY*", "*SECRET*", "*TOKEN*")
#: What codex sets for every command.
ADDED = {
    "NO_COLOR": "1",
    "TERM": "dumb",
    "COLORTERM": "",
    "CODEX_CI": "1",
    **dict.fromkeys(("LANG", "LC_CTYPE", "LC_ALL"), "C.UTF-8"),
    **dict.fromkeys(("PAGER", "GIT_PAGER", "GH_PAGER"), "cat"),
}
#: codex puts a folder of its own first on PATH, so a command that gets no PATH finds no programs.
NO_PROGRAMS = os.devnull


def for_tool(config: CodexConfig, from_snapshot: bool) -> dict[str, str]:
    """A login shell restores a snapshot of the inherited variables, which then replace those that codex adds."""
    kept, own = variables(config), config.get(KEY, {}).get("set", ())
    restored = {name: value for name, value in kept.items() if from_snapshot and name not in own}
    return {"PATH": NO_PROGRAMS} | kept | ADDED | restored


def variables(config: CodexConfig) -> dict[str, str]:
    policy = _policy(config)
    filters, own = policy.get("filters", {}), policy.get("set", {})
    excluded = [*policy.get("exclude", ()), *(pattern for pattern in filters if filters[pattern] == "exclude")]
    included = [*policy.get("include_only", ()), *(pattern for pattern in filters if filters[pattern] == "include")]
    if not policy.get("ignore_default_excludes", True):
        excluded += DEFAULT_EXCLUDES
    wanted = INHERITED[policy.get("inherit", "all")]
    inherited = {name: value for name, value in os.environ.items() if _fits(name, wanted) and not _fits(name, excluded)}
    return {name: value for name, value in (inherited | own).items() if not included or _fits(name, included)}


def _policy(config: CodexConfig) -> Json:
    """A layer's `filters` replace the lists of the layers below it, and its lists their filters."""
    policy: Json = {}
    for own in (layer.values.get(KEY, {}) for layer in config.layers):
        if "filters" in own:
            policy = {key: value for key, value in policy.items() if key not in ("exclude", "include_only")}
            own = own | {"filters": {pattern.upper(): action for pattern, action in own["filters"].items()}}
        elif "exclude" in own or "include_only" in own:
            policy.pop("filters", None)
        policy = merged(policy, own)
    return policy


def _fits(name: str, patterns: list[str] | tuple[str, ...]) -> bool:
    """Case is ignored, and only `*` and `?` are special."""
    return any(fnmatchcase(name.upper(), pattern.upper().replace("[", "[[]")) for pattern in patterns)
