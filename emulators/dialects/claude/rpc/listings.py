"""The control requests that list the settings, rules, hooks and skills that are in force."""

import copy
import os

from emulators.dialects.claude import layers, models, settings, store
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.hooks.sources import ConfiguredHook
from emulators.dialects.claude.permissions.updates import as_read
from emulators.dialects.claude.rpc.request import ControlRequest
from emulators.dialects.claude.rule_syntax import SOURCE_NAMES, PermissionRule
from emulators.hints import Json

#: The hook events in claude's order. Those with a plus take a matcher.
EVENTS = """
    PreToolUse+ PostToolUse+ PostToolUseFailure+ PostToolBatch PermissionDenied+ Notification+ UserPromptSubmit
    UserPromptExpansion+ SessionStart+ Stop StopFailure+ Interrupt+ SubagentStart+ SubagentStop+ PreCompact+
    PostCompact+ PreModelSwitch+ PostModelSwitch+ SessionEnd+ PermissionRequest+ Setup+ TeammateIdle TaskCreated
    TaskCompleted Elicitation+ ElicitationResult+ ConfigChange+ InstructionsLoaded+ WorktreeCreate WorktreeRemove
    CwdChanged FileChanged+ DirectoryAdded+ MessageDisplay PreSkillShellCommand+
"""
SOURCE_LABELS = {
    "userSettings": "User settings (~/.claude/settings.json)",
    "projectSettings": "Project settings (.claude/settings.json)",
    "localSettings": "Local settings (.claude/settings.local.json)",
    "flagSettings": "Startup settings (--settings option)",
    "pluginHook": "Plugin hooks (~/.claude/plugins/*/hooks/hooks.json)",
}
#: For each type of hook, what its main text is called. For some of a hook's fields, their names in a listing.
CONTENT_LABELS = {"command": "Command", "http": "URL", "mcp_tool": "MCP tool"}
HOOK_FIELDS = {"if": "condition", "async": "runsInBackground", "once": "runsOnce"}


def get_settings(control: ControlRequest) -> None:
    app, model = control.app, control.session.model
    by_source: Json = {}
    for layer in app.layers:
        by_source[layer.source] = settings.merged(by_source.get(layer.source), layer.values)
    sources = [
        {"source": name, "settings": as_read(copy.deepcopy(by_source[source]))}
        for source, name in SOURCE_NAMES.items()
        if by_source.get(source)
    ]
    applied = {
        "model": model,
        "effort": control.session.agent.effort(),
        "advisor": None,
        **dict.fromkeys(("ultracode", "ultracodeRequested"), bool(app.settings.get("ultracode"))),
        "ultracodeAvailable": "Workflow" in control.session.agent.tools() and models.traits(model).per_turn,
        "outsideFileToolReadsBlocked": layers.is_on(app.layers, "blockReadsOutsideWorkingDirectories"),
        "outsideFileToolWritesBlocked": layers.is_on(app.layers, "blockWritesOutsideWorkingDirectories"),
        **dict.fromkeys(("outsideBlocksCountLaunchFoldersOnly", "launchEnvLeftOwnFilesInPlace"), False),
        "ultrathinkAvailable": False,
        "apiProvider": "firstParty",
    }
    effective = as_read(copy.deepcopy(app.settings))
    control.succeed(
        {"effective": effective, "sources": sources, "served_settings_state": "ineligible", "applied": applied}
    )


def list_permission_rules(control: ControlRequest) -> None:
    app = control.app
    order = {source: at for at, source in enumerate([*SOURCE_NAMES, "cliArg"])}
    rules = [
        {"behavior": behavior, **_rule(rule)}
        for behavior in ("allow", "ask", "deny")
        for rule in sorted(app.rules[behavior], key=lambda rule: order.get(rule.source, len(order)))
    ]
    state = {
        "rules": rules,
        "workspaceDirectories": [{"path": path, "source": _folder_source(app, path)} for path in app.workspace.added],
        "originalCwd": app.workspace.root,
        "managedOnly": bool(app.settings.get("allowManagedPermissionRulesOnly")),
        "fileReach": {"userSettings": ["every_project"], "projectSettings": ["shared_with_project"]},
        "blockedCalls": [],
    }
    control.succeed({"state": state})


def _rule(rule: PermissionRule) -> Json:
    kept = "session" if rule.source in ("cliArg", "session") else "readonly"
    found: Json = {"source": rule.source_name, "rule": rule.text}
    found["editability"] = "persistent" if rule.source in settings.SOURCES else kept
    if rule.tool == "Bash" and rule.content is None:
        found["description"] = {"prefix": "Any Bash command"}
    elif rule.content is None:
        found["description"] = {"prefix": "Any use of the ", "emphasis": rule.tool, "suffix": " tool"}
    elif rule.tool == "Bash" and rule.content.endswith((":*", " *")):
        found["description"] = {"prefix": "Any Bash command starting with ", "emphasis": rule.content[:-2]}
    elif rule.tool == "Bash":
        found["description"] = {"prefix": "The Bash command ", "emphasis": rule.content}
    return found


def _folder_source(app: ClaudeApp, path: str) -> str:
    given = {"cliArg": app.arguments.all("--add-dir")}
    for layer in app.layers:  # claude says "localSettings" of any settings
        folders = settings.table(layer.values, "permissions").get("additionalDirectories")
        given.setdefault("localSettings", []).extend(settings.texts(folders))
    spelt = {os.path.abspath(os.path.expanduser(it)): source for source, folders in given.items() for it in folders}
    return spelt.get(path, "session")


def get_hooks_listing(control: ControlRequest) -> None:
    app = control.app
    catalogue = [
        {"name": it.rstrip("+"), "summary": it.rstrip("+"), "supportsMatcher": "+" in it} for it in EVENTS.split()
    ]
    events = [it | {"hookCount": len(hooks)} for it in catalogue if (hooks := app.hooks.get(str(it["name"])))]
    listed = [{"event": it["name"], **_hook(app, hook)} for it in events for hook in app.hooks[str(it["name"])]]
    policy = {
        "managedOnly": bool(app.settings.get("allowManagedHooksOnly")),
        "allDisabled": bool(app.settings.get("disableAllHooks")),
        **dict.fromkeys(("disabledByPolicy", "pluginOnly"), False),
        "policyHookCount": 0,
    }
    control.succeed(
        {"events": events, "hooks": listed, "eventCatalog": catalogue, "policy": policy, "hasBuiltInGuard": False}
    )


def _hook(app: ClaudeApp, hook: ConfiguredHook) -> Json:
    handler, origin, matcher = hook.handler, hook.origin, hook.matcher or ""
    layer = next((layer.source for layer in app.layers if layer.where == origin.where), "")
    source = SOURCE_NAMES.get(layer) or ("pluginHook" if origin.plugin else "sessionHook")
    found = {"matcher": matcher, "source": source, "sourceLabel": SOURCE_LABELS.get(source, source), "type": hook.type}
    found |= {"displayText": handler.get("statusMessage", hook.label), "commandText": hook.label}
    found["contentLabel"] = CONTENT_LABELS.get(hook.type, "Prompt")
    found |= {
        HOOK_FIELDS.get(key, key): handler[key]
        for key in (*HOOK_FIELDS, "timeout", "statusMessage")
        if handler.get(key)
    }
    if origin.plugin:
        found["pluginName"] = origin.plugin
    if layer in settings.SOURCES:
        found["editable"] = {"matcher": matcher, "config": handler}
    return found


def get_skills_dialog(control: ControlRequest) -> None:
    listed = [
        {"name": name, "display_name": name, "description": skill.description, "source": skill.source}
        | {"tokens": (len(name) + len(skill.description) + 2) // 3, "state": "on", "handles": {}}
        | {"advertised": not skill.is_on("disable-model-invocation")}
        for name, skill in control.app.skills.items()
    ]
    control.succeed({"skills": listed})


def get_memory_dialog(control: ControlRequest) -> None:
    """Only the three usual instruction files."""
    app, root = control.app, control.app.workspace.root
    usual = {"local": f"{root}/CLAUDE.local.md", "user": f"{app.home}/CLAUDE.md", "project": f"{root}/CLAUDE.md"}
    files = [
        {"kind": kind, "path": path, "label": os.path.basename(path), "description": "", "exists": os.path.isfile(path)}
        for kind, path in usual.items()
        if kind != "local" or os.path.isfile(path)
    ]
    folder = {"kind": "auto", "path": f"{store.project(app.home, settings.project_root(root))}/memory/"}
    enabled = app.settings.get("autoMemoryEnabled", True)
    switch = {"enabled": False, "toggleable": True, "pinned": False, "status": "off"}
    control.succeed(
        {
            "files": sorted(files, key=lambda file: not file["exists"]),
            "folders": [folder | {"label": "Open auto-memory folder", "description": ""}] if enabled else [],
            "memories": [],
            "auto_memory": switch | ({"enabled": True, "status": "on"} if enabled else {}),
            "auto_dream": switch | {"shown": False, "detail": ""},
        }
    )


def get_sandbox_dialog(control: ControlRequest) -> None:
    """The sandbox is always off here."""
    lists = "fs_deny_read fs_allow_read fs_allow_write fs_deny_write network_allowed_domains network_denied_domains"
    lists += " unix_sockets ignored_glob_patterns ignored_unix_sockets"
    restrictions: Json = {name: [] for name in lists.split()}
    control.succeed(
        {
            **dict.fromkeys(("supported", "auto_allow_available", "no_sandbox_allowed", "unsandboxed_fallback"), True),
            **dict.fromkeys(("locked", "overrides_locked", "enabled", "enabled_in_settings"), False),
            "mode": "disabled",
            "policy_origins": [],
            "excluded_commands": [],
            "dependencies": {"errors": [], "warnings": []},
            "restrictions": restrictions | {"network_managed": False, "allow_all_unix_sockets": False},
        }
    )
