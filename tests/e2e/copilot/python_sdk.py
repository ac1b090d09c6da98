"""Drives copilot through `github-copilot-sdk`, and prints what it saw."""

import asyncio
import json
import os

from copilot import CopilotClient, define_tool
from copilot.rpc import PermissionDecisionApproveOnce, PermissionDecisionReject
from pydantic import BaseModel

seen = []


class Pair(BaseModel):
    a: int
    b: int


class Verdict(BaseModel, extra="forbid"):
    good: bool


@define_tool(description="Adds.")
def add(pair: Pair) -> str:
    return str(pair.a + pair.b)


def decide(request, _):
    refused = getattr(request, "full_command_text", "") == "touch made"
    return PermissionDecisionReject(feedback="No.") if refused else PermissionDecisionApproveOnce()


def guard(given, _):
    return {"permissionDecision": "deny"} if "rm " in str(given["toolArgs"]) else None


async def main():
    setup = {"model": "gpt-4.1", "on_permission_request": decide, "tools": [add], "streaming": True}
    if url := os.environ.get("COPILOT_PROVIDER_BASE_URL"):  # the real server has no use for the variable itself
        setup["provider"] = {"base_url": url}
    async with CopilotClient() as client:
        session = await client.create_session(
            **setup,
            hooks={"on_pre_tool_use": guard},
            on_user_input_request=lambda asked, _: {"answer": asked["choices"][1], "wasFreeform": False},
        )
        seen.append((await session.send_and_wait("work")).data.content)
        idle = asyncio.Event()
        session.on(lambda event: event.type.value == "session.idle" and event.data.aborted and idle.set())
        await session.send("stop")
        while not os.path.exists("running"):
            await asyncio.sleep(0.01)
        await session.abort()
        await idle.wait()
        await session.disconnect()
    async with CopilotClient() as client:
        (stored,) = await client.list_sessions()
        session = await client.resume_session(stored.session_id, **setup)
        seen.extend(event.data.content for event in await session.get_events() if event.type.value == "user.message")
        seen.append((await session.send_and_wait_typed("judge", Verdict)).good)


asyncio.run(asyncio.wait_for(main(), 100))
print(json.dumps(seen))
