"""Puts the resources of the flags, the project, the home and the packages in pi's order."""

import os

from emulators.dialects.pi.discovery import filters, folders, packages
from emulators.dialects.pi.settings import PiSettings, absolute, lookup, read_json, texts
from emulators.errors import Refusal
from emulators.types import Json

#: The flag that leaves, of each kind, only what other flags name.
OFF = {"extensions": "--no-extensions", "skills": "--no-skills", "prompts": "--no-prompt-templates"}
COMMAND_LINE = {"source": "cli", "scope": "temporary", "origin": "top-level"}
BUILT_IN = "builtin:"
#: For each file: its `sourceInfo`, and whether it is on. The first mention of a file counts.
Found = dict[str, tuple[Json, bool]]


def gather(
    settings: PiSettings, kinds: tuple[str, ...], built_in: tuple[str, ...], shared: dict[str, str]
) -> tuple[dict[str, list[Json]], set[str]]:
    """Returns the `sourceInfo` of each resource, by its kind, and which of pi's own extensions are on."""
    values = settings.arguments.all("--extension")
    named = {value.removeprefix(BUILT_IN) for value in values if value.startswith(BUILT_IN)}
    paths = [value for value in values if not value.startswith(BUILT_IN)]
    flagged = [packages.PiPackage(path, "temporary", settings.cwd) for path in paths]
    for package in flagged:
        package.source = package.root if package.local else package.source
    from_flags, from_settings = _offered(settings, flagged), _offered(settings, packages.configured(settings))
    resources = {}
    for kind in kinds:
        found = from_settings[kind]
        for scope in settings.folders:
            _add_listed(found, settings, kind, scope)
        for scope in ("project", "user"):
            _add_conventional(found, settings, kind, scope, shared)
        first = [
            found[path][0] if path in found else info if kind == "prompts" else {"path": path, **COMMAND_LINE}
            for path, (info, _) in from_flags[kind].items()
        ]
        ranked = _once(sorted((info for info, _ in found.values()), key=_rank))
        rest = [] if OFF[kind] in settings.arguments else [info for info in ranked if found[info["path"]][1]]
        resources[kind] = _once(first + rest)
    missing = [package.root for package in flagged if package.local and not os.path.exists(package.root)]
    missing += [BUILT_IN + name for name in named.difference(built_in)]
    resources["extensions"] += [{"path": path, **COMMAND_LINE} for path in missing]  # for the loader to report
    left_on = () if "--no-extensions" in settings.arguments else built_in
    return resources, named | {name for name in left_on if _is_on(settings, BUILT_IN + name)}


def _offered(settings: PiSettings, listed: list[packages.PiPackage]) -> dict[str, Found]:
    found: dict[str, Found] = {kind: {} for kind in packages.KINDS}
    for package in listed:
        where = "--extension" if package.scope == "temporary" else os.path.join(package.base, "settings.json")
        if problem := package.problem():
            if any(lookup(package.filter, kind, ["*"]) for kind in OFF):
                settings.process.unemulated(f"package {package.source}, {problem}", where)
            continue
        _check_patterns(settings, package.patterns(), where)
        info, offers = package.source_info(), package.offers()
        for kind, paths in offers.items():
            for path, on in paths.items():
                found[kind].setdefault(path, ({"path": path, **info}, on))
        loads = package.scope != "temporary" and "--no-extensions" not in settings.arguments
        if loads and any(offers.get("extensions", {}).values()):
            _check_manifest(settings, os.path.join(package.root, "package.json"))
    return found


def _add_listed(found: Found, settings: PiSettings, kind: str, scope: str) -> None:
    base, entries = settings.folders[scope], texts(settings.by_scope[scope], kind)
    patterns = [entry for entry in entries if filters.is_pattern(entry)]
    _check_patterns(settings, patterns, os.path.join(base, "settings.json"))
    for path in folders.collect(kind, [absolute(entry.strip(), base) for entry in entries if entry not in patterns]):
        info = {"path": path, "source": "local", "scope": scope, "origin": "top-level"}
        found.setdefault(path, (info, filters.keeps(path, patterns, base)))


def _add_conventional(found: Found, settings: PiSettings, kind: str, scope: str, shared: dict[str, str]) -> None:
    places = {}
    if base := settings.folders.get(scope):
        places[base] = folders.collect(kind, [os.path.join(base, kind)], deep=False)
    if kind == "skills":
        places |= {base: folders.shared_skills(os.path.join(base, kind)) for base in shared if shared[base] == scope}
    overrides = filters.overrides(texts(settings.by_scope.get(scope), kind))
    for base, paths in places.items():
        for path in paths:
            info = {"path": path, "source": "auto", "scope": scope, "origin": "top-level", "baseDir": base}
            found.setdefault(path, (info, filters.keeps(path, overrides, base)))


def _rank(info: Json) -> tuple[bool, ...]:
    return (True,) if info["origin"] == "package" else (False, info["scope"] == "user", info["source"] == "auto")


def _once(infos: list[Json]) -> list[Json]:
    first: dict[str, Json] = {}
    for info in infos:
        first.setdefault(os.path.realpath(info["path"]), info)
    return list(first.values())


def _is_on(settings: PiSettings, name: str) -> bool:
    project, own = (filters.overrides(texts(settings.by_scope.get(at), "extensions")) for at in ("project", "user"))
    choice = filters.last_choice(name, project, "")
    return filters.keeps(name, own, "") if choice is None else choice


def _check_patterns(settings: PiSettings, patterns: list[str], where: str) -> None:
    for pattern in filter(filters.UNREAD.search, patterns):
        settings.process.unemulated(f"pattern {pattern}", where)


def _check_manifest(settings: PiSettings, path: str) -> None:
    errors: list[ValueError] = []
    dependencies = lookup(read_json(path, errors.append), "dependencies", {})
    if errors:
        raise Refusal(f"SyntaxError: {path}: {errors[0]}")
    packages = ("pi-agent-core", "pi-ai", "pi-coding-agent", "pi-tui", "typebox")
    if supplied := sorted(name for name in dependencies if name.rpartition("/")[2] in packages):
        settings.warn(
            f'Extension package "{path}": pi supplies these, so make them peerDependencies: {", ".join(supplied)}'
        )
