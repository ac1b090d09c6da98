"""The `updatedPermissions` of a client's or a hook's answer, which change the rules, the folders and the mode."""

import copy
import json
import os

from emulators.dialects.claude import settings
from emulators.dialects.claude.app import MODES, ClaudeApp
from emulators.dialects.claude.rule_syntax import rule_text
from emulators.dialects.claude.settings_check import SettingsReport
from emulators.hints import Json
from emulators.toolkit import edits

STORED = {"userSettings": "user", "projectSettings": "project", "localSettings": "local"}
SOURCES = STORED | {"session": "session", "cliArg": "cliArg"}


def apply(app: ClaudeApp, updates: object) -> None:
    """If one of them is invalid, none counts."""
    listed = settings.objects(updates)
    if listed != updates or not all(map(_is_valid, listed)):
        return
    for update in listed:
        source, path = SOURCES[update["destination"]], ""
        if update["destination"] in STORED:
            path = settings.path_of(source, app.writable_home(), app.workspace.root)
            if source not in settings.sources(app.arguments):
                app.process.unemulated("loss of an update to settings that --setting-sources leaves out", path)
        key, value = _change(app, update, source, path)
        if path and key and (stored := settings.read(path)) is not None:
            report = SettingsReport()
            valid = report.check(copy.deepcopy(stored), path)
            if report.fatal_paths:
                app.process.unemulated("loss of an update that is stored in invalid settings", path)
            else:
                stored = as_read(valid) | {key: stored[key] for key in stored.keys() & {"hooks"}}
            app.watch.expects_change = True
            _store(path, stored, update["type"], key, value)


def _is_valid(update: Json) -> bool:
    if str(update.get("destination")) not in SOURCES:
        return False
    match update:
        case {"type": "setMode", "mode": mode}:
            return mode in MODES
        case {"type": "addDirectories" | "removeDirectories", "directories": list(folders)}:
            return folders == settings.texts(folders)
        case {"type": "addRules" | "replaceRules" | "removeRules", "rules": list(rules)}:
            if update.get("behavior") not in ("allow", "deny", "ask"):
                return False
            texts = [(rule.get("toolName"), rule.get("ruleContent", "")) for rule in settings.objects(rules)]
            return len(texts) == len(rules) and all(isinstance(text, str) for pair in texts for text in pair)
    return False


def _change(app: ClaudeApp, update: Json, source: str, path: str) -> tuple[str, str | list[str]]:
    """Applies an update to the process. Returns the key of `permissions` that stores it, and the value."""
    kind, workspace = update["type"], app.workspace
    if kind == "setMode":
        if update["mode"] == "bypassPermissions" and not app.may_bypass:
            return "", ""
        app.set_mode(update["mode"])
        return "defaultMode", update["mode"]
    if kind == "addDirectories":
        workspace.add(update["directories"])
    elif kind == "removeDirectories":
        removed = set(map(os.path.abspath, update["directories"]))
        workspace.added = [folder for folder in workspace.added if folder not in removed]
        workspace.listed = [folder for folder in workspace.listed if folder not in removed]
    if kind.endswith("Directories"):
        return "additionalDirectories", update["directories"]
    behavior, texts = update["behavior"], [rule_text(it["toolName"], it.get("ruleContent")) for it in update["rules"]]
    if kind != "addRules":
        own = [rule for rule in app.rules[behavior] if rule.source == source]
        dropped = own if kind == "replaceRules" else [rule for rule in own if rule.text in texts]
        app.rules[behavior] = [rule for rule in app.rules[behavior] if rule not in dropped]
    if kind != "removeRules":
        before = app.rules[behavior]
        app.add_rules(behavior, texts, source, path)
        app.new_rules += [rule for rule in app.rules[behavior] if rule not in before]
    return behavior, texts


def as_read(values: Json) -> Json:
    """claude stores the settings as it has understood them."""
    if values.get("effortLevel") not in ("low", "medium", "high", "xhigh"):
        values.pop("effortLevel", None)
    if not isinstance(values.get("theme"), str):
        values.pop("theme", None)
    if "env" in values:
        values["env"] = {name: settings.variable_text(value) for name, value in values["env"].items()}
    if settings.table(values, "permissions").get("defaultMode") == "manual":
        values["permissions"]["defaultMode"] = "default"
    return values


def _store(path: str, stored: Json, kind: str, key: str, value: str | list[str]) -> None:
    permissions = stored["permissions"] = settings.table(stored, "permissions")
    before = settings.texts(permissions.get(key))
    if kind.startswith("remove"):
        value = [text for text in before if text not in value]
    elif kind.startswith("add"):
        value = before + [text for text in dict.fromkeys(value) if text not in before]
    permissions[key] = value
    try:
        edits.write(path, json.dumps(stored, indent=2) + "\n")
    except OSError:
        pass  # the update still holds for this process
