"""Drives acp-agent with the protocol's Python SDK, and prints what it saw as JSON."""

import asyncio
import json
import os

import acp
from acp import schema

seen = []


class Editor:
    """Allows edits, rejects commands, and cancels the turn at any other permission request."""

    def on_connect(self, agent):
        self.agent = agent

    async def request_permission(self, session_id, tool_call, options, **_):
        wanted = {"edit": "allow_once", "execute": "reject_once"}.get(tool_call.kind)
        if not wanted:
            await self.agent.cancel(session_id=session_id)
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        (option,) = [option.option_id for option in options if option.kind == wanted]
        return schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(outcome="selected", option_id=option))

    async def session_update(self, session_id, update, **_):
        if update.session_update.endswith("message_chunk"):
            seen.append(update.content.text)

    async def write_text_file(self, session_id, path, content, **_):
        seen.append(f"{os.path.basename(path)}: {content}")


async def main():
    offers = schema.ClientCapabilities(fs=schema.FileSystemCapabilities(write_text_file=True))
    async with acp.spawn_agent_process(Editor(), "acp-agent", env=os.environ) as (agent, _):
        await agent.initialize(protocol_version=acp.PROTOCOL_VERSION, client_capabilities=offers)
        session = (await agent.new_session(cwd=os.getcwd(), mcp_servers=[])).session_id
        for text in ("work", "stop"):
            seen.append(
                (await agent.prompt(session_id=session, prompt=[schema.TextContentBlock(text=text)])).stop_reason
            )
    async with acp.spawn_agent_process(Editor(), "acp-agent", env=os.environ) as (agent, _):
        await agent.initialize(protocol_version=acp.PROTOCOL_VERSION)
        (listed,) = (await agent.list_sessions(cwd=os.getcwd())).sessions
        await agent.load_session(session_id=listed.session_id, cwd=listed.cwd, mcp_servers=[])
        await agent.set_config_option(session_id=session, config_id="model", value="large")
        seen.append(
            (await agent.prompt(session_id=session, prompt=[schema.TextContentBlock(text="again")])).stop_reason
        )
    print(json.dumps(seen))


asyncio.run(main())
