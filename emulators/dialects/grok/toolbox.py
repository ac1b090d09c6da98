"""Which tools and slash commands grok offers."""

from emulators.dialects.grok.calls import SHELL
from emulators.engine.process import Process
from emulators.toolkit.flags import Arguments

TOOLS = f"""{SHELL} read_file search_replace list_dir grep kill_command_or_subagent todo_write
    get_command_or_subagent_output spawn_subagent scheduler_create scheduler_delete scheduler_list monitor search_tool
    use_tool workflow enter_plan_mode exit_plan_mode ask_user_question send_feedback web_search image_gen image_edit
    image_to_video reference_to_video write""".split()
#: The lists of tools know the shell by this name only.
SHELL_ID = "run_terminal_cmd"
SUBAGENT_TOOLS = [tool for tool in TOOLS if "subagent" in tool or tool.startswith("scheduler")]
#: For each command: the hint for its input, and the tool or other thing that it needs.
COMMANDS = {
    "compact": ("what to keep", ""),
    "always-approve": ("on|off", ""),
    "context": ("", ""),
    "hooks-trust": ("", "hooks"),
    "hooks-list": ("", "hooks"),
    "hooks-add": ("path", "hooks"),
    "hooks-remove": ("path", "hooks"),
    "hooks-untrust": ("", "hooks"),
    "session-info": ("", ""),
    "feedback": ("text", ""),
    "deep-research": ("<query>", "workflow"),
    "workflow": ("<name>", "workflow"),
    "goal": ("<objective>", ""),
    "loop": ("<prompt>", "scheduler_create"),
}


def offered(process: Process, arguments: Arguments) -> list[str]:
    wanted, removed = arguments.listed("--tools"), arguments.listed("--disallowed-tools")
    ids = {SHELL_ID if tool == SHELL else tool: tool for tool in TOOLS}
    unknown = [name for name in wanted if name not in ids]
    for name in unknown + [name for name in removed if name.startswith("Agent(") or name in SUBAGENT_TOOLS]:
        process.unemulated(f"the name {name} in a list of tools", "--tools or --disallowed-tools")
    if "Agent" in removed or unknown:
        removed += SUBAGENT_TOOLS
    if "--disable-web-search" in arguments:
        removed.append("web_search")
    kept = [*wanted, "search_tool", "use_tool"] if wanted and not unknown else ids
    return [tool for id, tool in ids.items() if id in kept and id not in removed]


def commands(present: list[str]) -> list[str]:
    return [name for name, (_, needed) in COMMANDS.items() if not needed or needed in present]
