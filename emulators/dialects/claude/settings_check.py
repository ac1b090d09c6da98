"""Which parts of a settings file claude applies, and what it says about the rest."""

from emulators.dialects.claude import rule_warnings, settings, settings_schema
from emulators.dialects.claude.hooks import schema as hook_schema
from emulators.hints import Iterator, Json
from emulators.protocols.notation import schema
from emulators.protocols.validation import Mismatch, kind_of, mismatches

#: The problems of one file that are listed.
MOST_LISTED = 10
NOT_LOADED = "These settings did not load:\n"
SKIPPED = "These settings entries were skipped:\n"
MANAGED_SKIPPED = "Managed settings contain invalid entries:\n"
NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")


class SettingsReport:
    """Checks one source after another, and collects the lines of claude's warning."""

    def __init__(self) -> None:
        self._lines: dict[str, list[str]] = {MANAGED_SKIPPED: [], NOT_LOADED: [], SKIPPED: []}
        #: The paths of the values for which a source was dropped.
        self.fatal_paths: list[str] = []

    def text(self) -> str:
        return "".join(heading + "".join(lines) for heading, lines in self._lines.items() if lines)

    def managed_text(self) -> str:
        return MANAGED_SKIPPED + "".join(self._lines[MANAGED_SKIPPED]) if self._lines[MANAGED_SKIPPED] else ""

    def check(self, values: object, name: str) -> Json:
        """Returns what is applied: nothing if a value is misshapen, and else all but the entries that are skipped."""
        if not isinstance(values, dict):
            why = "Invalid or malformed JSON" if values is None else f"Expected object, but received {kind_of(values)}"
            self._lines[NOT_LOADED].append(f"  {name}: {why}\n")
            return {}
        _normalize(values)
        skipped = [*_skip_managed_keys(values), *_skip_rules(values), *_skip_entries(values)]
        fatal = [_described(problem) for key in values for problem in _misshapen(key, values[key])]
        fatal += _unknown_marketplaces(values)
        hook_lines = _check_hooks(values, name)
        lines = [f"  {name} ({path}): {why}\n" for path, why in fatal] + hook_lines[NOT_LOADED]
        if not lines:
            self._lines[SKIPPED] += [f"  {name} ({path}): {why}\n" for path, why in skipped] + hook_lines[SKIPPED]
            return values
        self.fatal_paths += [path for path, _ in fatal] + (["hooks"] if hook_lines[NOT_LOADED] else [])
        self._lines[NOT_LOADED] += lines[:MOST_LISTED]
        if len(lines) > MOST_LISTED:
            self._lines[NOT_LOADED].append(f"  … and {len(lines) - MOST_LISTED} more in {name}\n")
        return {}

    def check_managed(self, values: Json, name: str) -> Json:
        """Managed settings lose only the keys that are misshapen."""
        _normalize(values)
        skipped = [*_skip_rules(values), *_skip_entries(values)]
        for problem in [problem for key in values for problem in _misshapen(key, values[key])]:
            is_permission = problem.path[0] == "permissions" and len(problem.path) > 1
            holder, key = (values["permissions"], problem.path[1]) if is_permission else (values, problem.path[0])
            holder.pop(str(key), None)
            skipped.append(_described(problem))
        self._lines[MANAGED_SKIPPED] += [f"  {name} ({path}): {why}\n" for path, why in skipped]
        return values


def type_errors(value: object, shape: Json) -> list[tuple[str, str]]:
    """Each path at which the value does not have this shape, and why, as claude words it outside settings."""
    found = []
    for problem in mismatches(value, schema(shape)):
        path, expected, received = problem.path, problem.detail, kind_of(problem.value)
        if problem.keyword == "required":
            path, received = (*path, problem.detail), "undefined"
            expected = problem.schema["properties"][problem.detail]["type"]
        found.append((".".join(map(str, path)), f"expected {expected}, received {received}"))
    return found


def _normalize(values: Json) -> None:
    """Rewrites the other spellings that claude takes."""
    for key in [key for key in values if values[key] is None]:
        if key in settings_schema.NULLABLE.split():
            del values[key]
    for key in ("enabledMcpjsonServers", "disabledMcpjsonServers"):
        if isinstance(name := values.get(key), str) and _is_plain_name(name):
            values[key] = [name]


def _is_plain_name(name: str) -> bool:
    return bool(name) and NAME_CHARACTERS.issuperset(name)


def _misshapen(key: str, value: object, shapes: Json = settings_schema.SHAPES) -> list[Mismatch]:
    return mismatches({key: value}, schema({key: shapes[key]})) if key in shapes else []


def _described(problem: Mismatch) -> tuple[str, str]:
    path, why = ".".join(map(str, problem.path)), f"Invalid input: {problem.message}"
    if problem.keyword == "required":
        return f"{path}.{problem.detail}", "Expected a value, but received undefined"
    if problem.keyword == "type" and isinstance(expected := problem.detail, str):
        if expected == "integer":
            expected = "int" if kind_of(problem.value) == "number" else "number"
        why = f"Expected {expected}, but received {kind_of(problem.value)}"
    elif problem.keyword == "enum":
        why = "Invalid value. Expected one of: " + ", ".join(f'"{it}"' for it in problem.detail if it != "manual")
    return path, why


def _skip_managed_keys(values: Json) -> Iterator[tuple[str, str]]:
    for key in settings_schema.MANAGED_ONLY.split():
        if key in values:
            del values[key]
            yield key, f'"{key}" is only honored from managed settings and was ignored here.'


def _skip_rules(values: Json) -> Iterator[tuple[str, str]]:
    permissions = settings.table(values, "permissions")
    for behavior in ("allow", "deny", "ask"):
        if not isinstance(rules := permissions.get(behavior), list):
            continue
        permissions[behavior] = []
        for rule in rules:
            if not isinstance(rule, str):
                yield f"permissions.{behavior}", f"Non-string value in {behavior} array was removed"
            elif why := rule_warnings.problem(rule, behavior):
                yield f"permissions.{behavior}", f'Invalid permission rule "{rule}" was skipped: {why}'
            else:
                permissions[behavior].append(rule)


def _skip_entries(values: Json) -> Iterator[tuple[str, str]]:
    for key in list(values):
        if problems := _misshapen(key, values[key], settings_schema.SKIPPED_SHAPES):
            del values[key]
            yield _described(problems[0])
    for key in ("allowedMcpServers", "deniedMcpServers"):
        for index, entry in enumerate(list(values.get(key, ()))):
            if not _is_server_entry(entry, key):
                values[key].remove(entry)
                yield f"{key}[{index}]", "Invalid entry was ignored"


def _is_server_entry(entry: Json, key: str) -> bool:
    if mismatches(entry, schema(settings_schema.SERVER_ENTRY)):
        return False
    if sum(name.removesuffix("?") in entry for name in settings_schema.SERVER_ENTRY) != 1:
        return False
    name: str = entry.get("serverName", "other")
    return _is_plain_name(name) if key == "allowedMcpServers" else bool(name) and name == name.strip()


def _unknown_marketplaces(values: Json) -> Iterator[tuple[str, str]]:
    """A marketplace that is invalid in any other way is only skipped."""
    key = "extraKnownMarketplaces" if "extraKnownMarketplaces" in values else "additionalMarketplaces"
    for name in (marketplaces := settings.table(values, key)):
        kind = settings.table(settings.table(marketplaces, name), "source").get("source")
        if isinstance(kind, str) and kind not in settings_schema.MARKETPLACE_SOURCES:
            yield f"{key}.{name}.source.source", "Invalid input"


def _check_hooks(values: Json, name: str) -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {NOT_LOADED: [], SKIPPED: []}
    for problem in hook_schema.misplaced(values) + hook_schema.remove_invalid(values):
        lines[NOT_LOADED if problem.fatal else SKIPPED].append(f"  {name} ({problem.path}): {problem.message}\n")
    return lines
