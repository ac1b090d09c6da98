"""The agent's tools. They use the client's files and terminals if it offers them, and else this machine's."""

import os

from emulators.dialects.acp_agent import context
from emulators.dialects.acp_agent.state import AcpState
from emulators.engine.events import Call, ToolOutcome
from emulators.engine.session import AgentSession
from emulators.engine.tools import ToolRun
from emulators.errors import cause
from emulators.hints import Callable, Json, Step
from emulators.protocols import acp, mcp, validation
from emulators.protocols.acp_view import PERMISSION_OPTIONS
from emulators.protocols.jsonrpc import RpcError
from emulators.protocols.notation import schema
from emulators.runtime import waiting
from emulators.toolkit import commands, edits

#: Each tool's kind, and its input, which has the keys of the step of that name. The first key goes into the title.
TOOLS: dict[str, tuple[str, Json]] = {
    "shell": ("execute", {"command": str}),
    "read": ("read", {"path": str}),
    "write": ("edit", {"path": str, "content": str}),
    "edit": ("edit", {"path": str, "old": str, "new": str}),
    "ask": ("other", {"question": str, "options?": [str]}),
    "subagent": ("think", {"name": str, "task": str, "type?": str}),
    "skill": ("read", {"name": str}),
}


class AcpPlanUpdate(ToolRun):
    """ACP shows a to-do list as an update of its own, and not as a call. A subagent's is not shown."""

    def __init__(self, session: AgentSession, state: AcpState, step: Step) -> None:
        super().__init__(Call(f"call_{session.ids.hex(16)}", "plan", {"items": step["items"]}, step))
        self.state, self.shown = state, session.parent is None

    def run(self) -> ToolOutcome:
        items = self.call.step["items"]
        entries = [{"content": item["text"], "priority": "medium", "status": item["status"]} for item in items]
        if self.shown:
            self.state.keep({"update": {"sessionUpdate": "plan", "entries": entries}})
            self.state.view.show({"sessionUpdate": "plan", "entries": entries})
        return ToolOutcome("Updated the plan.")


class AcpToolRun(ToolRun):
    def __init__(
        self, session: AgentSession, state: AcpState, step: Step, subagent: Callable[[str], AgentSession]
    ) -> None:
        self.session, self.state, self.view, self.subagent = session, state, state.view, subagent
        name = step["name"] if step["do"] == "tool" else step["do"]
        if "server" in step:
            name = f"mcp__{step['server']}__{name}"
        kind, notation = TOOLS.get(name, ("other", {}))
        keys = [key.removesuffix("?") for key in notation]
        given = dict(step["input"]) if step["do"] == "tool" else {key: dict(step)[key] for key in keys if key in step}
        super().__init__(Call(f"call_{session.ids.hex(16)}", name, given, step))
        self.invalid = validation.mismatches(given, schema(notation))
        self.fields: Json = {"toolCallId": self.call.id, "title": name, "kind": kind, "rawInput": given}
        self.answer: str | None = None
        if keys and not self.invalid:
            self.fields["title"] = given["command"] if name == "shell" else f"{name.capitalize()} {given[keys[0]]}"
            if "path" in keys:
                self._locate(given)

    def _locate(self, given: Json) -> None:
        path = given["path"] = os.path.normpath(os.path.join(self.session.cwd, given["path"]))
        self.fields["locations"] = [{"path": path}]
        if self.call.name == "write":
            self.fields["content"] = [acp.tool_diff(path, edits.existing(path), given["content"])]
        elif self.call.name == "edit":
            self.fields["content"] = [acp.tool_diff(path, given["old"], given["new"])]

    def announce(self) -> None:
        self.view.show({"sessionUpdate": "tool_call", **self.fields, "status": "pending"})

    def permit(self) -> ToolOutcome | None:
        if self.invalid:
            return ToolOutcome(f"input{self.invalid[0].pointer} {self.invalid[0].message}", failed=True)
        if self.state.choices["mode"] == "read-only" and self.fields["kind"] in ("edit", "execute"):
            return ToolOutcome("The session is read-only.", allowed=False)
        try:
            return None if self._allowed() else ToolOutcome("The user rejected this call.", allowed=False)
        except RpcError as error:
            return ToolOutcome(f"The permission request failed: {error}", allowed=False)
        except waiting.Interrupted:
            session: AgentSession | None = self.session
            while session:
                session.interrupt()
                session = session.parent
            return ToolOutcome("The turn was cancelled.", allowed=False)

    def _allowed(self) -> bool:
        name, always = self.call.name, self.state.always
        if name == "ask":  # the answers are the options of a permission request
            answers = enumerate(self.call.input.get("options") or ["OK"], 1)
            options = [{"optionId": f"answer_{at}", "kind": "allow_once", "name": text} for at, text in answers]
            option = self.view.ask_permission(self.fields, [*options, PERMISSION_OPTIONS[2]], self.session.wait)
            self.answer = option["name"]
        elif self.fields["kind"] == "read" or name in always or self.state.choices["mode"] == "bypass":
            return always.get(name, True)
        else:
            option = self.view.ask_permission(self.fields, PERMISSION_OPTIONS, self.session.wait)
        allowed: bool = option["kind"].startswith("allow")
        if option["kind"].endswith("always"):
            always[name] = allowed
        return allowed

    def run(self) -> ToolOutcome:
        self.view.update_call(self.call.id, status="in_progress")
        try:
            return self._run(self.call.input)
        except edits.NoSingleMatch as found:
            return ToolOutcome(f"The text to replace occurs {found.count} times, not once.", failed=True)
        except OSError as error:
            return ToolOutcome(f"{self.call.input.get('path')}: {cause(error)}", failed=True)
        except (RpcError, mcp.McpError) as error:
            return ToolOutcome(str(error), failed=True)

    def finish(self, outcome: ToolOutcome) -> None:
        good = outcome.allowed and not outcome.failed
        content = self.fields["content"] if good and "content" in self.fields else [acp.tool_text(outcome.output)]
        result = {"status": "completed" if good else "failed", "content": content, "rawOutput": outcome.native}
        self.state.keep({"update": {"sessionUpdate": "tool_call", **self.fields, **result}})
        self.view.update_call(self.call.id, **result)

    def _run(self, given: Json) -> ToolOutcome:
        match self.call.name:
            case "shell":
                output, status = self._shell([commands.bash(), "-c", given["command"]])
                return ToolOutcome(output, failed=status != 0, native={"exitCode": status})
            case "read":
                return ToolOutcome(self._read(given["path"]))
            case "write":
                return self._write(given["path"], given["content"])
            case "edit":
                return self._edit(given["path"], given["old"], given["new"])
            case "skill":
                return self._use_skill(given["name"])
            case "ask":
                return ToolOutcome(self.answer or "", answer=self.answer)
            case "subagent":
                child = self.subagent(self.session.ids.uuid7())
                turn = self.session.delegate(child, self.call.step.get("steps", []), given["task"])
                report = f"Failed: {turn.failure.kind}" if turn.failure else turn.last_text
                return ToolOutcome(report, failed=bool(turn.failure))
        return self._call_server(given)

    def _use_skill(self, name: str) -> ToolOutcome:
        if (text := context.skill(self.session.cwd, name)) is None:
            return ToolOutcome(f"There is no skill named {name}.", failed=True)
        self.session.added_context.append(text)
        if not self.session.parent:
            self.state.keep({"context": text})
        return ToolOutcome(text)

    def _offered(self, method: str) -> bool:
        return bool(self.state.offers.get("fs", {}).get(method))

    def _read(self, path: str, errors: str = "replace") -> str:
        if self._offered("readTextFile"):
            return self.view.read_file(path, self.session.wait)
        return edits.read(path, errors)

    def _write(self, path: str, content: str) -> ToolOutcome:
        if self._offered("writeTextFile"):
            self.view.write_file(path, content, self.session.wait)
        else:
            edits.write(path, content)
        return ToolOutcome(f"Wrote {path}")

    def _edit(self, path: str, old: str, new: str) -> ToolOutcome:
        before = self._read(path, "surrogateescape")
        after = edits.replace_once(before, old, new)
        shown = [text.encode(errors="replace").decode() for text in (before, after)]
        self.fields["content"] = [acp.tool_diff(path, *shown)]
        return self._write(path, after)

    def _shell(self, argv: list[str]) -> tuple[str, int | None]:
        if self.state.offers.get("terminal"):
            return self.view.run_in_terminal(self.call.id, argv, self.session.cwd, self.session.wait)
        command = commands.Command(argv, self.session.cwd).finish(self.session.wait)
        return command.out.text, command.exit_code

    def _call_server(self, given: Json) -> ToolOutcome:
        pool = self.state.servers
        if pool:
            pool.wait_until_settled(self.session.wait)
        if not pool or self.call.name not in (tools := pool.tools("mcp__{}__{}".format)):
            server = pool and pool.connections.get(self.call.step.get("server", ""))
            raise mcp.McpError((server and server.error) or f"There is no tool named {self.call.name}.")
        client, tool = tools[self.call.name]
        result = client.call(tool["name"], given, self.session.wait)
        return ToolOutcome(mcp.text_of(result), failed=bool(result.get("isError")), native=result)
