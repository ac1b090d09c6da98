"""The options of a generated case that concern settings: their sources, folder trust, invalid values and agents."""

from random import Random

from emulators.types import Json

FLAG_FILE = "$root/flag-settings.json"
FILES = (".claude/settings.json", ".claude/settings.json", ".claude/settings.local.json", "$config/settings.json")
MODES = ("default", "acceptEdits", "acceptEdits", "dontAsk", "bypassPermissions", "manual")
#: Some of these make claude drop the whole file, some only the key, and some are valid.
ODD_VALUES: tuple[Json, ...] = (
    {"cleanupPeriodDays": "30"},
    {"cleanupPeriodDays": 0},
    {"cleanupPeriodDays": 7},
    {"includeCoAuthoredBy": "false"},
    {"includeCoAuthoredBy": False},
    {"model": None},
    {"statusLine": "my-status"},
    {"statusLine": {"type": "command", "command": "true"}},
    {"effortLevel": "max"},
    {"teammateMode": "split"},
    {"theme": 3},
    {"env": {"PORT": 3000, "DEBUG": True}},
    {"env": ["DEBUG=1"]},
    {"enabledPlugins": ["review"]},
    {"enabledMcpjsonServers": "calc"},
    {"enableAllProjectMcpServers": None},
    {"allowedMcpServers": "calc"},
    {"attribution": {"commit": False}},
    {"fallbackModel": "haiku"},
    {"allowedTools": ["Bash"], "ignorePatterns": ["secret*"]},
    {"defaultMode": "acceptEdits"},
    {"sandbox": {"enabled": "no"}},
    {"permissions": {"defaultMode": "ask"}},
    {"permissions": {"disableBypassPermissionsMode": True}},
    {"permissions": {"additionalDirectories": "$logs"}},
    {"permissions": {"deny": [3, None]}},
)
GUARD_SWITCHES: tuple[Json, ...] = (
    {"disableAllHooks": True},
    {"disableAllHooks": False},
    {"allowManagedHooksOnly": True},
    {"allowManagedPermissionRulesOnly": True},
    {"permissions": {"denyInsteadOfPrompting": True}},
    {"permissions": {"disableBypassPermissionsMode": "disable"}},
    {"permissions": {"blockReadsOutsideWorkingDirectories": True}},
    {"permissions": {"blockWritesOutsideWorkingDirectories": True}},
    {"permissions": {"additionalDirectories": ["$logs"]}},
    {"permissions": {"additionalDirectories": [".."]}},
)
AGENT_TOOLS = ("Read, Grep, Glob", "Read, Bash", "Bash(git *), Edit", "Read Write Edit", "[Write, Bash]", '"*"', "")
AGENT_DENIALS = ("Write", "Write, Edit", "Bash(rm *)", "Read", "")


def place(random: Random, values: Json) -> Json:
    """An option that puts these settings into one of the sources."""
    chance = random.random()
    if chance < 0.07:
        return {"flags": ["--managed-settings", values]}
    if chance < 0.3:
        return {"files": {FLAG_FILE: values}, "flags": ["--settings", FLAG_FILE]}
    return {"files": {random.choice(FILES): values}}


def draw(random: Random) -> list[Json]:
    """Most are rare, since they can switch off all of a case's other options."""
    chances: list[tuple[float, Json]] = [
        (0.6, {"script": {"trusted": True}}),
        (0.2, place(random, {"permissions": {"defaultMode": random.choice(MODES)}})),
        (0.2, place(random, random.choice(ODD_VALUES))),
        (0.2, place(random, random.choice(GUARD_SWITCHES))),
        (0.08, {"flags": ["--setting-sources", random.choice(("user", "project", "project,local", "user,local", ""))]}),
        (0.08, _agent(random)),
    ]
    return [option for chance, option in chances if random.random() < chance]


def _agent(random: Random) -> Json:
    fields = {"tools": random.choice(AGENT_TOOLS), "disallowedTools": random.choice(AGENT_DENIALS)}
    fields["permissionMode"] = random.choice(("", "", *MODES))
    lines = "".join(f"{key}: {value}\n" for key, value in fields.items() if value)
    path = random.choice((".claude/agents/helper.md", "$config/agents/team/helper.md"))
    files: Json = {path: f"---\nname: helper\ndescription: Helps.\n{lines}---\nHelp.\n"}
    if random.random() < 0.5:
        return {"files": files, "flags": ["--agent", "helper"]}
    return {"files": files | {random.choice(FILES): {"agent": "helper"}}}
