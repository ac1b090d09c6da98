"""A plugin's tools, which Node runs."""

from emulators.dialects.opencode.tools.base import CallDenied, CallError, CallResult, OpencodeTool
from emulators.runtime.waiting import Interrupted
from emulators.toolkit.node import JavaScriptError
from emulators.types import Json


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
