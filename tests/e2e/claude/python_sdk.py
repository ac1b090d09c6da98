"""Uses PyPI's claude-agent-sdk in the way that its argument names, and prints what came of it as JSON."""

import asyncio
import dataclasses
import json
import os
import sys

import claude_agent_sdk as sdk


def options(**given):
    return sdk.ClaudeAgentOptions(cli_path=os.environ["CLAUDE_CODE_EXECUTABLE"], **given)


def plain(message):
    return {"class": type(message).__name__, **dataclasses.asdict(message)}


async def ask(prompt, **given):
    return [plain(message) async for message in sdk.query(prompt=prompt, options=options(**given))]


async def turn(client, prompt):
    await client.query(prompt)
    return [plain(message) async for message in client.receive_response()]


async def one_turn():
    return await ask("go", permission_mode="acceptEdits", include_partial_messages=True, system_prompt="Be brief.")


async def shaped():
    schema = {"type": "object", "properties": {"good": {"type": "boolean"}}, "required": ["good"]}
    return await ask("go", output_format={"type": "json_schema", "schema": schema})


async def failure():
    try:
        await ask("go")
    except sdk.ClaudeSDKError as error:
        return [type(error).__name__, str(error)]
    return None


async def callbacks():
    seen = []

    @sdk.tool("add", "Adds two numbers.", {"a": int, "b": int})
    async def add(given):
        return {"content": [{"type": "text", "text": str(given["a"] + given["b"])}]}

    async def can_use_tool(name, given, context):
        seen.append(["asked", name])
        if name == "AskUserQuestion":
            return sdk.PermissionResultAllow(updated_input=given | {"answers": {"Colour?": "Blue"}})
        return sdk.PermissionResultDeny(message="No pushing.") if name == "Bash" else sdk.PermissionResultAllow()

    async def before(given, id, context):
        seen.append(["hooked", given["tool_name"]])
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}

    async def stop(given, id, context):
        return {} if given["stop_hook_active"] else {"decision": "block", "reason": "Sum it up."}

    given = options(
        can_use_tool=can_use_tool,
        mcp_servers={"calc": sdk.create_sdk_mcp_server("calc", tools=[add])},
        hooks={"PreToolUse": [sdk.HookMatcher("Write", [before])], "Stop": [sdk.HookMatcher(None, [stop])]},
    )
    async with sdk.ClaudeSDKClient(given) as client:
        messages = await turn(client, "go")
        return {"seen": seen, "result": messages[-1], "servers": await client.get_mcp_status()}


async def controls():
    async with sdk.ClaudeSDKClient(options()) as client:
        await client.query("wait")
        async for message in client.receive_response():
            if isinstance(message, sdk.AssistantMessage):
                await client.interrupt()
        await client.set_model("haiku")
        await client.set_permission_mode("plan")
        later = await turn(client, "go on")
        return {"interrupted": plain(message), "result": later[-1], "context": await client.get_context_usage()}


async def sessions():
    first = (await ask("one"))[-1]["session_id"]
    resumed = (await ask("two", resume=first))[-1]
    forked = (await ask("three", resume=first, fork_session=True))[-1]
    return {
        "ids": [first, resumed["session_id"], forked["session_id"]],
        "listed": {found.session_id: found.first_prompt for found in sdk.list_sessions(os.getcwd())},
        "messages": [found.message["content"] for found in sdk.get_session_messages(forked["session_id"])],
    }


async def stored_elsewhere():
    store = sdk.InMemorySessionStore()
    first = (await ask("one", session_store=store))[-1]["session_id"]
    return (await ask("two", session_store=store, resume=first))[-1]


print(json.dumps(asyncio.run(globals()[sys.argv[1]]())))
