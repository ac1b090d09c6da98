"""Which of claude's tools are on offer, given the flags, the settings, the rules and an agent's definition."""

import os

from emulators.dialects.claude import agent_types, flags, models
from emulators.dialects.claude.rule_syntax import PermissionRule, covers
from emulators.dialects.claude.settings import env_flag, table
from emulators.hints import Json, Mapping
from emulators.toolkit.flags import Arguments

TOOLS = (
    *("Agent", "Bash", "CronCreate", "CronDelete", "CronList", "Edit", "EnterWorktree", "ExitWorktree", "ListAgents"),
    *("Monitor", "NotebookEdit", "Read", "ReportFindings", "ScheduleWakeup", "SendMessage", "Skill", "TaskStop"),
    *("ToolSearch", "WebFetch", "WebSearch", "Workflow", "Write"),
)
#: Offered only with a permission prompt tool; only without Bash, or when named; and only to the older models.
INTERACTIVE_TOOLS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode")
SEARCH_TOOLS = ("Glob", "Grep")
TASK_TOOLS = ("TaskCreate", "TaskGet", "TaskList", "TaskUpdate")
TODO_TOOLS = (*TASK_TOOLS, "TodoWrite")
ALL_TOOLS = (*TOOLS, *INTERACTIVE_TOOLS, *SEARCH_TOOLS, *TASK_TOOLS)
#: The tools that each variable takes away.
SWITCHED_OFF_BY = {
    "CLAUDE_CODE_DISABLE_CRON": ("CronCreate", "CronDelete", "CronList"),
    "CLAUDE_CODE_DISABLE_WEB_FETCH": ("WebFetch",),
    "CLAUDE_CODE_DISABLE_WORKFLOWS": ("Workflow",),
}
OFF = ("0", "false", "no", "off")
#: For each behavior, its rules.
RuleTable = dict[str, list[PermissionRule]]


def built_in(arguments: Arguments, settings: Json, rules: RuleTable, model: str, can_ask: bool) -> list[str]:
    chosen, off = flags.tool_list(arguments.all("--tools")), _switched_off(arguments, settings)
    names = [*TOOLS, *(INTERACTIVE_TOOLS if can_ask else ())]
    named = [*chosen, *(rule.tool for rule in rules["allow"] if rule.source == "cliArg")]
    is_asked_for = env_flag("CLAUDE_CODE_ENABLE_TODO_TOOLS") or any(name in TODO_TOOLS for name in named)
    if is_asked_for or models.traits(model).window < models.NEWEST.window:
        names += TASK_TOOLS if keeps_tasks(os.environ) else ["TodoWrite"]
    if "--bare" in arguments:
        names = ["Bash", "Edit", "Read"]
    elif "--tools" in arguments and "default" not in chosen:
        names = [name for name in (*names, *SEARCH_TOOLS) if any(covers(rule, name) for rule in chosen)]
    elif not not_denied(["Bash"], rules):
        names = [name for name in (*names, *SEARCH_TOOLS) if name != "Monitor"]
    elif any(rule.tool in SEARCH_TOOLS and rule.source == "cliArg" for rule in rules["allow"]):
        names += SEARCH_TOOLS
    return not_denied([name for name in names if name not in off], rules)


def keeps_tasks(env: Mapping[str, str]) -> bool:
    """Whether the to-do list is kept with the task tools, and not with TodoWrite."""
    return env.get("CLAUDE_CODE_ENABLE_TASKS", "").lower() not in OFF


def of_agent(definition: Json, offered: list[str]) -> list[str]:
    """The tools that an agent's definition leaves it, in the order in which it names them."""
    if not definition:
        return offered
    own = [rule.partition("(")[0] for rule in agent_types.rules(definition, "tools")]
    own += ["Write", "Edit", "Read"] if definition.get("memory") else []
    denied = [rule.partition("(")[0] for rule in agent_types.rules(definition, "disallowedTools")]
    if "Bash" in denied:
        denied.append("Monitor")
    if definition.get("tools") is not None and "*" not in own:
        loses_bash = "Bash" in offered and not any(covers(rule, "Bash") for rule in own)
        searching = [name for name in SEARCH_TOOLS if loses_bash and name in own]
        kept = [name for rule in own for name in (*offered, *searching) if covers(rule, name)]
        offered = list(dict.fromkeys([*kept, *(name for name in offered if name == "StructuredOutput")]))
    return [name for name in offered if not any(covers(rule, name) for rule in denied)]


def not_denied(names: list[str], rules: RuleTable) -> list[str]:
    lasting = [rule for rule in rules["deny"] if rule.source != "command"]
    return [name for name in names if not (lasting and any(rule.names(name) for rule in lasting))]


def _switched_off(arguments: Arguments, settings: Json) -> list[str]:
    off = [name for variable, names in SWITCHED_OFF_BY.items() if env_flag(variable) for name in names]
    if settings.get("disableWorkflows") or settings.get("enableWorkflows") is False:
        off.append("Workflow")
    if os.environ.get("ENABLE_TOOL_SEARCH", "").lower() in OFF:
        off.append("ToolSearch")
    if table(settings, "permissions").get("blockWritesOutsideWorkingDirectories"):
        off += ["EnterWorktree", "ExitWorktree"]
    if "--disable-slash-commands" in arguments:
        off.append("Skill")
    return off
