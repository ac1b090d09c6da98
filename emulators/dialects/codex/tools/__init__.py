"""codex's tools, each with its own approval rules, its effects and its items."""

#: The module and the class of each built-in tool. A module is loaded when its tool is first called.
TOOLS = {
    "exec_command": "shell.ExecCommand",
    "apply_patch": "patching.CodexApplyPatch",
    "request_user_input": "questions.RequestUserInput",
    "spawn_agent": "subagents.SpawnAgent",
    "wait_agent": "subagents.WaitAgent",
    "create_goal": "goals.CreateGoal",
    "get_goal": "goals.GetGoal",
    "update_goal": "goals.UpdateGoal",
}
