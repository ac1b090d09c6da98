"""Permission rules, and the agents that carry them."""

import os

from emulators import files
from emulators.dialects.opencode import models
from emulators.hints import Json

#: Each is `{permission, pattern, action}`, and the last that matches wins.
Rules = list[Json]
READING = {"*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}
EXPLORING = dict.fromkeys(("grep", "glob", "list", "bash", "webfetch", "websearch", "read"), "allow")
#: These need a person to answer them.
UNATTENDED = dict.fromkeys(("question", "plan_enter", "plan_exit"), "deny")
PLANNING = {"question": "allow", "plan_exit": "allow", "task": {"general": "deny"}}
#: The mode and description of each built-in agent, and what it adds to the default rules.
AGENTS: dict[str, tuple[str, str, Json]] = {
    "build": ("primary", "Works with every tool that is permitted.", {"question": "allow", "plan_enter": "allow"}),
    "explore": ("subagent", "Looks around and changes nothing.", {"*": "deny", **EXPLORING}),
    "general": ("subagent", "Takes on any task.", {"todowrite": "deny"}),
    "plan": ("primary", "Plans and edits nothing.", PLANNING),
}
#: The agents that opencode runs for itself.
HIDDEN = ("compaction", "summary", "title")
#: The keys of an agent's config that `GET /agent` shows as they are.
COPIED = ("name", "description", "mode", "hidden", "prompt", "variant", "color", "steps", "temperature", "options")
#: The tools that ask under another's name.
ASKS_AS = {"write": "edit", "apply_patch": "edit"}
ASKS_AS |= dict.fromkeys(("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"), "read")


def rules(table: Json) -> Rules:
    """A `permission` setting as a list."""
    found: Rules = []
    for name, rule in table.items():
        # The order of the keys shows in the text of a refusal.
        if isinstance(rule, dict):
            keys = sorted(rule, key=lambda key: int(key) if key.isdecimal() else 1 << 32)  # as JavaScript has them
            found += [{"permission": name, "pattern": _expanded(key), "action": rule[key]} for key in keys]
        elif isinstance(rule, str):
            found.append({"permission": name, "action": rule, "pattern": "*"})
    return found


def matches(text: str, pattern: str) -> bool:
    """Matches a rule's pattern: `*` is anything, `?` one character, and a closing ` *` is optional."""
    text, pattern = text.replace("\\", "/"), pattern.replace("\\", "/")
    if pattern in ("*", text):
        return True
    if "*" not in pattern and "?" not in pattern:
        return False
    from fnmatch import fnmatchcase

    pattern = pattern.replace("[", "[[]")
    return fnmatchcase(text, pattern) or (pattern.endswith(" *") and fnmatchcase(text, pattern[:-2]))


def rules_for(name: str, among: Rules) -> Rules:
    return [rule for rule in among if matches(name, rule["permission"])]


def deciding(name: str, subject: str, among: Rules) -> Json:
    found = (rule for rule in rules_for(name, among)[::-1] if matches(subject, rule["pattern"]))
    return next(found, {"permission": name, "pattern": "*", "action": "ask"})


def hiding(tool: str, among: Rules) -> Json | None:
    """The rule by which the tool is wholly denied, so that the model is not given it."""
    last = rules_for(ASKS_AS.get(tool, tool), among)[-1:]
    return last[0] if last and last[0]["pattern"] == "*" and last[0]["action"] == "deny" else None


def agents(config: Json, data: str, worktree: str, skills: list[str]) -> dict[str, Json]:
    """The built-in agents and those of the config, by name. `data` is opencode's data folder."""
    saved = {f"{data}/tool-output/*": "allow"}
    scratch = os.path.join(scratch_folder(), "*")
    outside = {"external_directory": {"*": "ask", **saved, scratch: "allow"}}
    outside["external_directory"] |= {os.path.join(os.path.dirname(path), "*"): "allow" for path in skills}
    defaults = rules({"*": "allow", "doom_loop": "ask", **outside, **UNATTENDED, "read": READING})
    plans = dict.fromkeys((".opencode/plans/*.md", os.path.relpath(f"{data}/plans/*.md", worktree)), "allow")
    planning = {"external_directory": {f"{data}/plans/*": "allow"}, "edit": {"*": "deny", **plans}}
    own = rules(config.get("permission", {}))
    found: dict[str, Json] = {}
    for name, (mode, description, table) in AGENTS.items():
        table = table | {"explore": outside, "plan": planning}.get(name, {})
        found[name] = {"description": description, "mode": mode, "permission": defaults + rules(table) + own}
    for name in HIDDEN:
        found[name] = {"mode": "primary", "hidden": True, "permission": defaults + rules({"*": "deny"}) + own}
    for name, given in config.get("agent", {}).items():
        agent = found.setdefault(name, {"mode": "all", "native": False, "permission": defaults + own})
        agent |= {key: given[key] for key in COPIED if key in given}
        agent["permission"] += rules(given.get("permission", {}))
        if "top_p" in given:
            agent["topP"] = given["top_p"]
        if "model" in given:
            agent["model"] = models.parse(given["model"])
        if given.get("disable"):
            del found[name]
    last = rules({"external_directory": saved})[0]
    for agent in found.values():
        if last | {"action": "deny"} not in agent["permission"]:
            agent["permission"].append(last)
    return {name: {"name": name, "native": True, "options": {}, **agent} for name, agent in found.items()}


def inherited(parent: Rules, agent: Json, config: Json) -> Rules:
    """The rules of a subagent's session, from those of its parent's session. The parent's agent has no say."""
    named = {rule["permission"] for rule in agent["permission"]}
    kept = [rule for rule in parent if rule["permission"] == "external_directory" or rule["action"] == "deny"]
    kept += rules({name: "deny" for name in ("todowrite", "task") if name not in named})
    reserved = rules(dict.fromkeys(config.get("experimental", {}).get("primary_tools", ()), "deny"))
    return kept + [rule for rule in reserved if rule not in kept]


def of_tools(owner: Json) -> Json:
    """The older `tools` setting as a `permission` setting."""
    tools = owner.get("tools", {}).items()
    return {"edit" if name in ("write", "patch") else name: "allow" if on else "deny" for name, on in tools}


def _expanded(pattern: str) -> str:
    if pattern == "~" or pattern.startswith(("~/", "$HOME")):
        return files.expand_home("~") + pattern.removeprefix("~").removeprefix("$HOME")
    return pattern


def scratch_folder() -> str:
    return os.path.join(os.environ.get("TMPDIR") or "/tmp", "opencode")
