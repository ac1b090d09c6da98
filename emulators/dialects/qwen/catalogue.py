"""The names of qwen's tools, commands and agents."""

#: In the order that `init` lists them.
TOOLS = """read_mcp_resource skill grep_search glob cron_create cron_list cron_delete task_stop read_file zoom_image
    ask_user_question notebook_edit enter_worktree exit_worktree record_artifact loop_wakeup get_goal update_goal agent
    list_agents send_message write_file run_shell_command exit_plan_mode enter_plan_mode report_findings monitor
    web_fetch tool_search tool_call edit""".split()  # noqa: SIM905
#: Those that `--core-tools` switches off unless it names them.
CORE_TOOLS = """read_file zoom_image write_file edit notebook_edit glob grep_search run_shell_command read_mcp_resource
    web_fetch cron_create cron_list cron_delete loop_wakeup monitor""".split()  # noqa: SIM905
#: Each tool's title, its kind in ACP, and its other names in rules and matchers.
ABOUT = {
    "run_shell_command": ("Shell", "execute", "Bash"),
    "read_file": ("ReadFile", "read", "Read"),
    "write_file": ("WriteFile", "edit", "Write"),
    "edit": ("Edit", "edit", "replace"),
    "grep_search": ("Grep", "search", "search_file_content", "SearchFiles"),
    "glob": ("Glob", "search", "FindFiles"),
    "list_directory": ("ListFiles", "search", "ReadFolder"),
    "agent": ("Agent", "other", "task", "Task", "TaskTool"),
}
COMMANDS = """auth bug clear compress compress-fast config context curator diff docs doctor effort export extensions
    goal hooks import-config init insight language model output-style stats status summary tasks
    update""".split()  # noqa: SIM905
SKILLS = """batch browser-use computer-use coordinate dataviz extension-creator goal-draft loop new-app qc-helper review
    simplify stuck workflow-authoring workflow-creator zvec-grep-install""".split()  # noqa: SIM905
ACP_COMMANDS = ["advisor", "btw", "directory", "learn", "remember", "skills"]
AGENTS = ["general-purpose", "Explore", "statusline-setup", "review-agent", "claude-code", "codex"]
#: That of the default model.
CONTEXT_WINDOW = 1_000_000


def names_of(tool: str) -> list[str]:
    title, _, *others = ABOUT.get(tool) or (tool.title().replace("_", ""), "")
    return [tool] if tool.startswith("mcp__") else [tool, title, f"{title}Tool", *others]


def tool_named(name: str) -> str:
    return next((tool for tool in (*ABOUT, *TOOLS) if name in names_of(tool)), name)
