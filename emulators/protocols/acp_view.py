"""Shows one session's turns to an ACP client, and makes requests of that client."""

from emulators.engine.events import Block, Turn
from emulators.hints import Callable, Json, Wait
from emulators.protocols import validation
from emulators.protocols.acp import AcpAgent, text_block
from emulators.protocols.jsonrpc import RpcError
from emulators.protocols.notation import schema
from emulators.runtime import waiting

#: How long a cancelled turn still waits for the answer to `terminal/create`.
CREATE_GRACE_SECONDS = 2
CHUNKS = {"text": "agent_message_chunk", "reasoning": "agent_thought_chunk"}
PERMISSION_OPTIONS = [
    {"optionId": kind, "kind": kind, "name": kind.replace("_", " ").capitalize()}
    for kind in ("allow_once", "allow_always", "reject_once", "reject_always")
]


class AcpView:
    def __init__(self, agent: AcpAgent, session: str) -> None:
        self.agent = agent
        self.session = session

    def show(self, update: Json) -> None:
        self.agent.update(self.session, update["sessionUpdate"], **update)

    def update_call(self, call: str, **fields: object) -> None:
        self.agent.update(self.session, "tool_call_update", toolCallId=call, **fields)

    def request(self, method: str, params: Json, expected: object, wait: Wait) -> Json:
        """Returns the client's result, which must fit the notation `expected`. Raises RpcError if there is none."""
        response = self.agent.call(method, {"sessionId": self.session, **params}, wait)
        if not response:  # the connection has closed, or the wait has ended
            raise waiting.Interrupted
        if "result" not in response:
            error = response["error"]
            raise RpcError(0, str(error.get("message", error) if isinstance(error, dict) else error))
        result: Json = {} if response["result"] is None else response["result"]
        if found := validation.mismatches(result, schema(expected, null_optionals=True)):
            raise self._violation(f"{method}: result{found[0].pointer} {found[0].message}")
        return result

    def ask_permission(self, call: Json, options: list[Json], wait: Wait, meta: Json | None = None) -> Json:
        """Returns the option that the client selects. Raises Interrupted if it answers `cancelled`."""
        method = "session/request_permission"
        expected = {"outcome": {"outcome": ("selected", "cancelled")}}
        params = {"toolCall": call, "options": options} | ({"_meta": meta} if meta else {})
        result = self.request(method, params, expected, wait)
        if result["outcome"]["outcome"] == "cancelled":
            raise waiting.Interrupted
        for option in options:
            if option["optionId"] == result["outcome"].get("optionId"):
                return option
        raise self._violation(f"{method}: the selected option was not offered")

    def read_file(self, path: str, wait: Wait, **more: object) -> str:
        return str(self.request("fs/read_text_file", {"path": path, **more}, {"content": str}, wait)["content"])

    def write_file(self, path: str, content: str, wait: Wait, **more: object) -> None:
        from emulators.state import originals

        originals.keep(path, content.encode(errors="replace"))
        self.request("fs/write_text_file", {"path": path, "content": content, **more}, dict, wait)

    def run_in_terminal(self, call: str, argv: list[str], cwd: str, wait: Wait) -> tuple[str, int | None]:
        """Returns the command's output and exit code, which is None after a signal."""
        return self.run_command({"command": argv[0], "args": argv[1:], "cwd": cwd}, wait, call)

    def run_command(self, command: Json, wait: Wait, call: str = "") -> tuple[str, int | None]:
        """The same, with the parameters of `terminal/create`. The terminal is shown in the `call`, if one is given."""

        def patiently(until: Callable[[], object], timeout: float | None = None) -> bool:
            try:
                return wait(until, timeout)
            except waiting.Interrupted:  # without the id, the terminal could not be released
                return waiting.wait(until, CREATE_GRACE_SECONDS)

        created = self.request("terminal/create", command, {"terminalId": str}, patiently)
        terminal = {"sessionId": self.session, "terminalId": created["terminalId"]}
        try:
            if call:
                self.update_call(call, content=[{"type": "terminal", "terminalId": created["terminalId"]}])
            status = self.request("terminal/wait_for_exit", terminal, {"exitCode?": int}, wait).get("exitCode")
            return self.request("terminal/output", terminal, {"output": str}, wait)["output"], status
        except waiting.Interrupted:
            self.agent.post("terminal/kill", terminal)
            raise
        finally:
            self.agent.post("terminal/release", terminal)

    def _violation(self, message: str) -> RpcError:
        self.agent.violation(message)
        return RpcError(0, message)


def chunk(block: Block, text: str, message_id: str) -> Json:
    """The update for a block's text, or for a piece of it."""
    return {"sessionUpdate": CHUNKS[block.kind], "messageId": message_id, "content": text_block(text)}


def prompt_result(turn: Turn) -> Json:
    """The result of `session/prompt`, for a turn that did not fail."""
    usage = turn.usage
    tokens = {"inputTokens": usage.input, "outputTokens": usage.output, "totalTokens": usage.total}
    tokens |= {"cachedReadTokens": usage.cache_read, "cachedWriteTokens": usage.cache_write}
    return {"stopReason": "cancelled" if turn.outcome == "interrupted" else "end_turn", "usage": tokens}
