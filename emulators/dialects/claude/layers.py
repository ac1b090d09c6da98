"""The sources of settings: where each is read from, and which of its keys count."""

import os

from emulators.dialects.claude import settings
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.toolkit.flags import Arguments

FLAG, MANAGED = "--settings", "--managed-settings"
#: The sources that a repository can bring with it.
IN_PROJECT = ("project", "local")
#: Keys that count only in managed settings.
MANAGED_KEYS = (
    *("allowManagedHooksOnly", "allowManagedMcpServersOnly", "allowManagedPermissionRulesOnly"),
    *("disableLocalMcpServers", "disableSideloadFlags", "requiredMaximumVersion", "requiredMinimumVersion"),
    *("strictPluginOnlyCustomization", "claudeMd", "modelPricing", "policyHelper", "policyHelpers"),
)
#: All that counts in `--managed-settings`, which can only restrict.
RESTRICTIONS = (
    *MANAGED_KEYS[:5],
    *("allowedMcpServers", "availableModels", "deniedMcpServers", "deniedModels", "disableAutoMode"),
    *("disableSkillShellExecution", "disableWorkflows", "enforceAvailableModels", "permissions", "sandbox"),
    "strictPluginOnlyCustomization",
)
#: Variables that a project's settings cannot set.
OWN_VARIABLES = (
    *("APPDATA", "CLAUDE_CODE_ENABLE_TELEMETRY", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_TMPDIR", "CLAUDE_CONFIG_DIR"),
    *("HOME", "OTEL_EXPORTER_OTLP_HEADERS", "OTEL_LOG_USER_PROMPTS", "TEMP", "TMP", "TMPDIR", "USERPROFILE"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "XDG_STATE_HOME"),
)


class SettingsLayer:
    """`source` is "user", "project", "local" or a flag. `where` is the file's path, or the flag."""

    def __init__(self, source: str, where: str, values: Json) -> None:
        self.source, self.where, self.values = source, where, values


def load(process: Process, arguments: Arguments, home: str, cwd: str) -> tuple[list[SettingsLayer], str]:
    """Returns the settings that count, weakest first, and the warning about those that are invalid."""
    if not (found := [(source, where, values) for source, where, values in read(arguments, home, cwd) if values != {}]):
        return [], ""
    from emulators.dialects.claude.settings_check import SettingsReport

    report, layers = SettingsReport(), []
    for source, where, given_values in found:
        if source == MANAGED:
            values = _restrictions(report.check_managed(given_values, "parent managed settings"))
        else:
            values = report.check(given_values, f"{FLAG} (inline JSON)" if where == FLAG else where)
            if source == FLAG and not values and _asks_for_sandbox(given_values):
                process.unemulated("refusal to start when the settings that ask for a sandbox are invalid", where)
        layers.append(SettingsLayer(source, where, within_scope(values, source)))
    if report.managed_text():
        process.unemulated("strictest value in place of an invalid one", MANAGED)
    keep_managed_rules_only(layers, arguments)
    if any(layer.source in IN_PROJECT and "permissions" in layer.values for layer in layers):
        from emulators.dialects.claude import trust

        trust.withhold_grants(process, layers, home, cwd)
    is_text = arguments.get("--output-format") in (None, "text")
    return layers, report.text() if is_text else report.managed_text()


def read(arguments: Arguments, home: str, cwd: str) -> list[tuple[str, str, Json]]:
    """Each source with its file or flag, and its values before any check."""
    found = [(source, path, settings.read_value(path)) for source, path in paths(arguments, home, cwd)]
    return found + [_of_flag(flag, given.strip()) for flag in (FLAG, MANAGED) if (given := arguments.get(flag))]


def paths(arguments: Arguments, home: str, cwd: str) -> list[tuple[str, str]]:
    """Each source's files. The local settings are those of the folder, and then those of its repository."""
    found = [(source, settings.path_of(source, home, cwd)) for source in settings.SOURCES]
    found.insert(2, ("local", os.path.join(cwd, ".claude", "settings.local.json")))
    chosen = settings.sources(arguments)
    unique: dict[str, str] = {}
    for source, path in found:
        if source in chosen:
            unique.setdefault(path, source)  # in the home folder, the user's settings are not also the project's
    return [(source, path) for path, source in unique.items()]


def within_scope(values: Json, source: str) -> Json:
    """The settings without those that this source may not set."""
    if source == MANAGED:
        return values
    values = {key: value for key, value in values.items() if key not in MANAGED_KEYS}
    if source == "project" and values.get("disableAllHooks") is False:
        del values["disableAllHooks"]  # it cannot turn the hooks back on
    if source in IN_PROJECT:
        permissions = settings.table(values, "permissions")
        permissions.pop("denyInsteadOfPrompting", None)
        if permissions.get("defaultMode") in ("auto", "bypassPermissions"):
            del permissions["defaultMode"]
        for name in OWN_VARIABLES:
            settings.table(values, "env").pop(name, None)
    return values


def keep_managed_rules_only(layers: list[SettingsLayer], arguments: Arguments) -> None:
    """Removes the rules that `allowManagedPermissionRulesOnly` rules out, if it is on."""
    if any(layer.values.get("allowManagedPermissionRulesOnly") for layer in layers):
        arguments.flags.pop("--allowedTools", None)
        for layer in layers:
            for behavior in ("allow", "ask", "deny") if layer.source != MANAGED else ():
                settings.table(layer.values, "permissions").pop(behavior, None)


def merged(layers: list[SettingsLayer]) -> Json:
    values: Json = {}
    for layer in layers:
        values = settings.merged(values, layer.values)
    return values


def is_verbose(layers: list[SettingsLayer]) -> bool:
    """Whether the settings stand in for `--verbose`."""
    last = {key: layer.values[key] for layer in layers for key in ("verbose", "viewMode") if key in layer.values}
    if last.get("viewMode") in ("default", "verbose", "focus"):
        return bool(last["viewMode"] == "verbose")
    return bool(last.get("verbose"))


def is_on(layers: list[SettingsLayer], permission: str) -> bool:
    """Whether any source has this switch of `permissions` on. A stronger source cannot turn it off."""
    return any(settings.table(layer.values, "permissions").get(permission) for layer in layers)


def _of_flag(flag: str, given: str) -> tuple[str, str, Json]:
    if flag == MANAGED:
        return flag, flag, settings.parse_object(given) or {}
    if not (given.startswith("{") and given.endswith("}")):
        path = settings.existing(given, "Settings")
        if os.path.isdir(path):
            raise Refusal(f"Error: Cannot use settings file (EISDIR: illegal operation on a directory, read): {path}")
        return flag, path, settings.read_value(path)
    if (inline := settings.parse_object(given)) is None:
        raise Refusal(f"Error: Invalid JSON provided to {flag}")
    return flag, flag, inline


def _asks_for_sandbox(values: object) -> bool:
    return isinstance(values, dict) and settings.table(values, "sandbox").get("enabled", False) is not False


def _restrictions(values: Json) -> Json:
    kept = {key: value for key, value in values.items() if key in RESTRICTIONS and value is not False}
    settings.table(kept, "permissions").pop("defaultMode", None)
    return kept | {"allowManagedHooksOnly": True} if values.get("disableAllHooks") else kept
