"""A project's plugins and custom tools, which run in the Node host."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from emulators import jsontext
from emulators.dialects.opencode import inbox, providers, settings, shapes
from emulators.dialects.opencode.serve.request import Rejected, Request
from emulators.dialects.opencode.tools.base import Refused, Result, ToolError
from emulators.engine.events import Stop
from emulators.errors import EmulatorError
from emulators.runtime import waiting
from emulators.toolkit.config import listing
from emulators.toolkit.node import Host, NoNode, Thrown

if TYPE_CHECKING:
    from emulators.dialects.opencode.project import Project
    from emulators.dialects.opencode.session import OpencodeSession
    from emulators.dialects.opencode.tools.base import Tool
    from emulators.types import Json

SIDE = os.path.join(os.path.dirname(__file__), "js", "plugins.mjs")
#: How long `run` waits at its end for the plugins' event handlers.
SETTLE_SECONDS = 5
#: What must be left of a hook's output for the emulator to go on with it.
OUTPUTS: dict[str, Json] = {
    "chat.message": {"parts": [shapes.Tagged(text={"text": str}, file={}, agent={}, subtask={})], "message": dict},
    "tool.execute.before": {"args": dict},
    "tool.execute.after": {"title": str, "output": str, "metadata": dict},
    "shell.env": {"env": dict},
    "experimental.text.complete": {"text": str},
    "experimental.chat.system.transform": {"system": [str]},
}


def load(project: Project) -> Plugins | None:
    """None if there turns out to be nothing to load. `--pure` leaves out plugins, but not tools."""
    named = [] if project.app.pure else [*map(_local, project.config.get("plugin", ())), *_files(project, "plugin")]
    plugins = list({jsontext.dumps(entry): entry for entry in named}.values())
    tools = _files(project, "tool")
    if not plugins and not tools:
        return None
    try:
        return Plugins(project, plugins, tools)
    except NoNode as error:
        first = (plugins + tools)[0]
        raise EmulatorError(f"{first[0] if isinstance(first, list) else first}: {error}") from None


def _files(project: Project, kind: str) -> list[str]:
    folders = (os.path.join(folder, name) for folder in project.folders for name in (kind, f"{kind}s"))
    paths = (os.path.join(folder, name) for folder in folders for name in listing(folder))
    return sorted(path for path in paths if path.endswith((".js", ".ts")))


def _local(entry: Any) -> Any:
    """An entry of the `plugin` setting, with its path. opencode would fetch any other from npm."""
    if isinstance(entry, list) and entry:
        return [_local(entry[0]), *entry[1:]]
    if not str(entry).startswith(("file://", "/")):
        raise EmulatorError(f"the plugin {entry}: installing from npm is not emulated; name a file, or pass --pure")
    return unquote(entry.removeprefix("file://"))


class Plugins:
    def __init__(self, project: Project, plugins: list[Any], tools: list[str]) -> None:
        self._project = project
        self._app = app = project.app
        #: The custom tools that are running, by their calls' ids, and why any of them was refused.
        self._running: dict[str, Tool] = {}
        self._refusals: dict[str, Refused] = {}
        served = {"client": self._client, "ask": self._ask, "metadata": self._metadata}
        self._host = Host(app.process, SIDE, project.directory, served)
        about = {"id": project.id, "worktree": project.worktree} | ({"vcs": "git"} if project.in_git else {})
        given = {"directory": project.directory, "worktree": project.worktree, "project": about, "serverUrl": app.url}
        loaded = self._host.call("load", {"plugins": plugins, "tools": tools, "input": given})
        for failure in loaded["errors"]:
            if failure["error"].startswith("agentemu:"):
                raise EmulatorError(f"{failure['path']}: {failure['error'].removeprefix('agentemu: ')}")
            # opencode goes on without the plugin, and only its log says so.
            app.process.journal.record(
                {
                    "event": "hook",
                    "session": None,
                    "hook": failure["path"],
                    "decision": "none",
                    "reason": failure["error"],
                }
            )
        self._hooks: list[str] = loaded["hooks"]
        self.tools: list[str] = [tool["name"] for tool in loaded["tools"]]
        if "config" in self._hooks:
            try:
                changed = self._host.call("trigger", {"hook": "config", "input": project.config})["input"]
            except Thrown:
                return
            project.configure(settings.checked(changed, "a plugin's `config` hook", project.directory))

    def notify(self, kind: str, properties: Json) -> None:
        if "event" in self._hooks:
            self._host.post("event", {"event": {"id": self._app.new_id("evt"), "type": kind, "properties": properties}})

    def settle(self) -> None:
        done: list[object] = []

        def dispose() -> None:
            done.append(self._host.call("dispose", {}))
            waiting.wake()

        waiting.spawn(dispose)
        waiting.wait(lambda: done, SETTLE_SECONDS)

    # Hooks

    def hear(self, session: OpencodeSession, body: Json, message: Json) -> None:
        """`chat.message`, which may change the parts and the system text. Raises `Unplayable`."""
        user = message["info"]
        given = {key: body[key] for key in ("agent", "model", "messageID", "variant") if body.get(key)}
        try:
            left = self._trigger(
                session, "chat.message", given, {"message": user, "parts": message["parts"]}, waiting.wait
            )
        except Thrown as thrown:
            raise inbox.Unplayable(str(thrown)) from None
        named = {"messageID": user["id"], "sessionID": session.id}
        message["parts"] = [
            part | named | {"id": str(part.get("id") or self._app.new_id("prt"))} for part in left["parts"]
        ]
        if isinstance(left["message"].get("system"), str):
            user["system"] = left["message"]["system"]

    def system(self, session: OpencodeSession) -> str:
        """What the plugins add to the system prompt."""
        given = {"model": providers.model(self._project.models, session.user["model"])}
        left = self._in_turn(session, "experimental.chat.system.transform", given, {"system": [session.system]})
        return "\n".join(filter(None, left["system"]))

    def before_request(self, session: OpencodeSession) -> None:
        """These hooks are called, but there is no request for them to change."""
        user = session.user
        given = {"agent": user["agent"], "model": providers.model(self._project.models, user["model"]), "message": user}
        given["provider"] = {"id": user["model"]["providerID"]}
        self._in_turn(session, "chat.params", given, {"options": {}})
        self._in_turn(session, "chat.headers", given, {"headers": {}})

    def complete_text(self, session: OpencodeSession, part: Json) -> None:
        given = {"messageID": part["messageID"], "partID": part["id"]}
        part["text"] = self._in_turn(session, "experimental.text.complete", given, {"text": part["text"]})["text"]

    def before_tool(self, session: OpencodeSession, part: Json) -> Json:
        """The call's input, as the plugins leave it."""
        given = {"tool": part["tool"], "callID": part["callID"]}
        try:
            args: Json = self._trigger(session, "tool.execute.before", given, {"args": part["state"]["input"]})["args"]
        except Thrown as thrown:
            raise Refused(str(thrown)) from None
        return args

    def shell_env(self, session: OpencodeSession, part: Json, cwd: str) -> dict[str, str]:
        try:
            env = self._trigger(session, "shell.env", {"cwd": cwd, "callID": part["callID"]}, {"env": {}})["env"]
        except Thrown as thrown:
            raise ToolError(str(thrown)) from None
        return {name: str(value) for name, value in env.items()}

    def after_tool(self, session: OpencodeSession, part: Json, result: Result) -> None:
        given = {"tool": part["tool"], "callID": part["callID"], "args": part["state"]["input"]}
        shown = {"title": result.title, "output": result.output, "metadata": result.metadata}
        try:
            left = self._trigger(session, "tool.execute.after", given, shown)
        except Thrown as thrown:
            raise ToolError(str(thrown)) from None
        result.title, result.output, result.metadata = left["title"], left["output"], left["metadata"]

    def _in_turn(self, session: OpencodeSession, hook: str, given: Json, output: Json) -> Json:
        """For a hook whose exception fails the turn."""
        try:
            return self._trigger(session, hook, given, output)
        except Thrown as thrown:
            raise Stop(str(thrown)) from None

    def _trigger(
        self, session: OpencodeSession, hook: str, given: Json, output: Json, wait: waiting.Wait | None = None
    ) -> Json:
        if hook not in self._hooks:
            return output
        params = {"hook": hook, "input": {"sessionID": session.id, **given}, "output": output}
        try:
            left: Json = self._host.call("trigger", params, wait or session.wait)["output"]
            shapes.check(left, OUTPUTS.get(hook, dict))
        except (Thrown, shapes.Misfit) as error:
            session.record_hook(hook, "deny" if hook == "tool.execute.before" else "block", str(error))
            raise Thrown(str(error)) from None
        session.record_hook(hook, "allow" if hook == "tool.execute.before" else "none")
        return left

    # Custom tools

    def call_tool(self, tool: Tool) -> Result:
        session, id = tool.session, tool.part["callID"]
        context = {"sessionID": session.id, "messageID": tool.part["messageID"], "callID": id}
        context |= {"agent": session.user["agent"], "directory": session.cwd, "worktree": self._project.worktree}
        self._running[id] = tool
        try:
            params = {"name": tool.part["tool"], "args": tool.input, "context": context}
            done = self._host.call("execute", params, session.wait)
        except Thrown as thrown:
            raise self._refusals.get(id) or ToolError(str(thrown)) from None
        finally:
            del self._running[id]
            self._refusals.pop(id, None)
        metadata = done["metadata"] if isinstance(done["metadata"], dict) else {}
        return Result(str(done["title"]), str(done.get("output", "")), metadata)

    def _ask(self, call: str, request: Json) -> None:
        patterns, always = ([str(item) for item in request.get(key, ())] for key in ("patterns", "always"))
        try:
            self._running[call].ask(str(request["permission"]), patterns, always, **request.get("metadata", {}))
        except Refused as refused:
            self._refusals[call] = refused
            raise Thrown(str(refused)) from None
        except waiting.Interrupted:
            raise Thrown("Aborted") from None

    def _metadata(self, call: str, update: Json) -> None:
        self._running[call].show_progress(**{key: update[key] for key in ("title", "metadata") if key in update})

    def _client(self, name: str, options: Json) -> Any:
        """A call of the SDK's client, answered by the server's own routes."""
        from emulators.dialects.opencode.serve import routes

        line = next((line for line, (known, _) in routes.ROUTES.items() if known == name), None)
        if line is None:
            raise Thrown(f"agentemu: client.{name} is not emulated")
        values = sorted(options.get("path", {}).items(), key=lambda item: item[0] != "id")
        line = line.format(*(quote(str(value), safe="") for _, value in values))
        query = {key: jsontext.dumps(value).strip('"') for key, value in options.get("query", {}).items()}
        body = jsontext.encode(jsontext.dumps(options["body"])) if "body" in options else b""
        request = Request(self._app, line, self._project.directory, query, body)
        request.project = self._project  # which may still be loading this very plugin
        try:
            return routes.dispatch(request)[1]
        except Rejected as rejected:
            raise Thrown(jsontext.dumps(rejected.body)) from None
