"""Tools that another process runs: an MCP server's, and a plugin's."""

from collections.abc import Callable

from emulators.dialects.opencode import calls
from emulators.dialects.opencode.tools.base import CallDenied, CallError, CallResult, OpencodeTool
from emulators.protocols.mcp import McpError, text_of
from emulators.runtime.waiting import Interrupted
from emulators.toolkit.node import JavaScriptError
from emulators.types import Json

TIMEOUT_MS, TIMED_OUT = 60_000, -32001


class OpencodeMcpTool(OpencodeTool):
    _answer: Json | None = None

    def authorize(self) -> None:
        self.ask(self.name, ["*"])

    def execute(self) -> CallResult:
        def wait(until: Callable[[], object], timeout: float | None = None) -> bool:
            if not self.session.wait(until, limit / 1000):
                raise McpError("Request timed out", TIMED_OUT)
            return True

        pool, usual = self.project.mcp(), self.project.config.get("experimental", {}).get("mcp_timeout", TIMEOUT_MS)
        try:
            client, tool = pool.tools(calls.mcp_tool_name)[self.name]
            limit = pool.connections[client.name].config.get("timeout", usual)
            answer = self._answer = client.call(tool["name"], self.input, wait)
        except KeyError:
            raise CallError("Not connected") from None
        except McpError as error:
            raise CallError(f"MCP error {error.code or -32000}: {error}") from None
        text = text_of(answer, "\n\n")
        if answer.get("isError"):
            raise CallError(text or "MCP tool returned an error")
        return CallResult("", text, {})

    def reviewed(self, result: CallResult) -> CallResult:
        """The hook gets the server's own answer, which has `content` and no `output`."""
        answer = self.after_hook(self._answer or {"content": [{"type": "text", "text": result.output}]})
        blocks, metadata = answer.get("content"), answer.get("metadata")
        if not (isinstance(blocks, list) and all(isinstance(block, dict) for block in blocks)):
            raise CallError("The result has no content")
        result = CallResult("", text_of(answer, "\n\n"), metadata if isinstance(metadata, dict) else {})
        self.truncate(result)
        return result


class PluginTool(OpencodeTool):
    """A tool of a plugin, or of a file in a `tools` folder."""

    _denial: CallDenied | None = None

    def execute(self) -> CallResult:
        plugins, session = self.project.plugins, self.session
        assert plugins is not None
        context = {"sessionID": session.id, "messageID": self.part["messageID"], "callID": self.call.id}
        context |= {"agent": self.conversation.user["agent"], "directory": session.cwd}
        params = {"name": self.name, "args": self.input, "context": context | {"worktree": self.project.worktree}}
        plugins.running[self.call.id] = {"ask": self._ask, "metadata": self._show}
        try:
            done = plugins.host.call("execute", params, session.wait)
        except JavaScriptError as thrown:
            raise self._denial or CallError(str(thrown)) from None
        finally:
            del plugins.running[self.call.id]
        metadata = done["metadata"] if isinstance(done["metadata"], dict) else {}
        result = CallResult(str(done["title"]), str(done.get("output", "")), metadata)
        for attached in done["attachments"] if isinstance(done.get("attachments"), list) else ():
            match attached:
                case {"type": "file", "mime": str(), "url": str()}:
                    result.attachments.append(attached)
        return result

    def _ask(self, request: Json) -> None:
        patterns, always = ([str(item) for item in request.get(key, ())] for key in ("patterns", "always"))
        try:
            self.ask(str(request["permission"]), patterns, always, **request.get("metadata", {}))
        except CallDenied as denial:
            self._denial = denial
            raise JavaScriptError(str(denial)) from None
        except Interrupted:
            raise JavaScriptError("Aborted") from None

    def _show(self, update: Json) -> None:
        self.show_progress(**{key: update[key] for key in ("title", "metadata") if key in update})
