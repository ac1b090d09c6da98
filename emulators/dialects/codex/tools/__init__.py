"""codex's tools, each with its own approval rules, its effects and its items."""

from emulators.engine.surface import SurfaceSection

#: The module and the class of each built-in tool. A module is loaded when its tool is first called.
TOOLS = {
    "exec_command": "shell.ExecCommand",
    "apply_patch": "patching.CodexApplyPatch",
    "update_plan": "plan.UpdatePlan",
    "view_image": "viewing.ViewImage",
    "request_user_input": "questions.RequestUserInput",
    "spawn_agent": "subagents.SpawnAgent",
    "wait_agent": "subagents.WaitAgent",
    "create_goal": "goals.CreateGoal",
    "list_mcp_resources": "resources.ListResources",
    "list_mcp_resource_templates": "resources.ListResourceTemplates",
    "read_mcp_resource": "resources.ReadResource",
    "get_goal": "goals.GetGoal",
    "update_goal": "goals.UpdateGoal",
}
#: The tools that the model has only while a feature is on.
FEATURE_OF_TOOL = {
    "exec_command": "shell_tool",
    "view_image": "view_image",
    **dict.fromkeys(("create_goal", "get_goal", "update_goal"), "goals"),
}
#: codex refuses a name that is not listed.
BUILT_IN_TOOLS = SurfaceSection(
    "tool",
    emulated=" ".join(TOOLS),
    not_emulated="""
        write_stdin request_permissions tool_search exec wait send_input close_agent resume_agent send_message
        followup_task list_agents interrupt_agent
    """,
)
