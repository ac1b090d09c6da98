"""Questions, skills, subagents, and the tools of an MCP server or of the client."""

from emulators.dialects.copilot import context
from emulators.dialects.copilot.session import REJECTED, CopilotSession
from emulators.dialects.copilot.tools.base import CopilotToolError, CopilotToolRun
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Json
from emulators.protocols import mcp
from emulators.toolkit import markdown


class CopilotAsk(CopilotToolRun):
    title = "Asking user"
    takes = (("question", str), ("choices?", list))

    def intention(self) -> str:
        return str(self.call.input["question"])

    def act(self) -> ToolOutcome:
        session, named = self.session, {"requestId": self.session.ids.uuid4()}
        question = self.call.input | {"allowFreeform": True}
        session.emit("user_input.requested", named | question | {"toolCallId": self.call.id})
        result = self.client.request("userInput.request", question, session.wait)
        if not isinstance(answer := result.get("answer"), str):
            raise CopilotToolError("The user gave no answer.")
        typed = bool(result.get("wasFreeform"))
        session.emit("user_input.completed", named | {"answer": answer, "wasFreeform": typed})
        return ToolOutcome(f"User {'responded' if typed else 'selected'}: {answer}", answer=answer)


class CopilotSkill(CopilotToolRun):
    takes = (("skill", str),)

    def intention(self) -> str:
        return str(self.call.input["skill"])

    def act(self) -> ToolOutcome:
        name = self.intention()
        if not (skill := context.skills(self.conversation.app.home, self.session.cwd).get(name)):
            raise CopilotToolError(f"Skill not found: {name}")
        self.session.added_context.append(text := markdown.read(skill["path"])[1])
        self.session.emit("skill.invoked", {"name": name, "path": skill["path"], "content": text})
        return ToolOutcome(f'Skill "{name}" loaded successfully.')


class CopilotTask(CopilotToolRun):
    takes = (("name", str), ("prompt", str), ("agent_type", str), ("description", str))

    def intention(self) -> str:
        return str(self.call.input["description"])

    def act(self) -> ToolOutcome:
        session, given = self.session, self.call.input
        if (kind := given["agent_type"]) != "general-purpose":
            session.process.unemulated(f"the tools and the model of the agent {kind}", "task")
        child, began = session.subagent(self.call.id), session.ids.now()
        about = {"toolCallId": self.call.id, "agentName": kind, "agentDisplayName": given["name"]}
        about |= {"model": session.model, "modelSelectionSource": "session_inheritance"}
        how = {"taskModelSource": "unset", "resumable": False, "agentType": kind, "executionMode": "sync"}
        child.emit("subagent.started", about | {"agentDescription": given["description"]} | how)
        child.emit("subagent.configured", {"model": session.model, "multiTurn": True})
        turn = session.delegate(child, self.call.step.get("steps", []), given["prompt"])
        if turn.failure or turn.reason == REJECTED:
            why = turn.failure.kind if turn.failure else turn.reason
            child.emit("subagent.failed", about | {"error": why})
            raise CopilotToolError(f"The agent failed: {why}")
        totals: Json = {"totalToolCalls": sum(len(message.tools) for message in turn.messages)}
        totals |= {"totalTokens": turn.usage.total} if turn.usage.total else {}
        totals |= {"firstDispatchedModel": session.model, "durationMs": session.ids.now() - began}
        child.emit("subagent.completed", about | totals)
        return ToolOutcome(turn.last_text)


class CopilotServerTool(CopilotToolRun):
    def __init__(self, session: CopilotSession, call: Call) -> None:
        super().__init__(session, call)
        assert self.conversation.servers
        self._server, self._tool = self.conversation.servers.offered()[call.name]

    def about(self, started: bool) -> Json:
        server, name = self._server.name, self._tool["name"]
        about = {"toolTitle": name, "mcpServerName": server, "mcpToolName": name}
        transport = "http" if "url" in self.session.options.servers[server] else "stdio"
        config = {"mcpConfigServerName": server, "mcpTransport": transport, "mcpConfigSource": "user"}
        return about | config if started else about

    def request(self) -> Json:
        request = {"kind": "mcp", "serverName": self._server.name, "toolName": self.call.name}
        hints = self._tool.get("annotations")
        if reads := isinstance(hints, dict) and hints.get("readOnlyHint") is True:
            self.session.process.unemulated("the verdict on an MCP tool that only reads", self.call.name)
        return request | {"toolTitle": self._tool["name"], "args": self.call.input, "readOnly": reads}

    def act(self) -> ToolOutcome:
        try:
            result = self._server.call(self._tool["name"], self.call.input, self.session.wait)
        except mcp.McpError as error:
            raise CopilotToolError(f"MCP server '{self._server.name}': {error}") from None
        failed = bool(result.get("isError"))
        text = (f"MCP server '{self._server.name}': " if failed else "") + mcp.text_of(result)
        shown = {"content": text, "detailedContent": text, "contents": result["content"]}
        return ToolOutcome(text, failed=failed, native={"result": shown})


class CopilotClientTool(CopilotToolRun):
    def request(self) -> Json | None:
        tool = self.session.options.tools[self.call.name]
        request = {"kind": "custom-tool", "toolName": self.call.name, "toolDescription": tool.get("description", "")}
        return None if tool.get("skipPermission") else request | {"args": self.call.input}

    def act(self) -> ToolOutcome:
        session, id = self.session, self.session.ids.uuid4()
        call = {"toolCallId": self.call.id, "toolName": self.call.name, "arguments": self.call.input}
        where = {"sessionId": self.conversation.id, "workingDirectory": session.cwd}
        session.emit("external_tool.requested", {"requestId": id} | call | where)
        answer = self.client.result_of(id, session.wait)
        session.emit("external_tool.completed", {"requestId": id})
        result = answer.get("result")
        result = result if isinstance(result, dict) else {"textResultForLlm": result or ""}
        if answer.get("error") or result.get("resultType", "success") != "success":
            raise CopilotToolError(answer.get("error") or result.get("error") or result.get("textResultForLlm"))
        return ToolOutcome(str(result.get("textResultForLlm", "")))
