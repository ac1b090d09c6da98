"""The hooks of the user, of the project, and of an SDK's client."""

import os

from emulators.dialects.copilot.conversation import CopilotConversation
from emulators.dialects.copilot.surface import HOOK_FIELDS, HOOK_OUTPUTS, HOOKS
from emulators.engine.events import HookDetails
from emulators.engine.session import AgentSession
from emulators.hints import HookDecision, Iterator, Json
from emulators.toolkit.config import git_root, listing, table

#: A hook under the second name gets its payload in another style: in snake case, and with other names for tools.
OTHER_EVENTS = {"preToolUse": "PreToolUse", "postToolUse": "PostToolUse", "agentStop": "Stop"}
OTHER_EVENTS |= {"sessionStart": "SessionStart", "sessionEnd": "SessionEnd", "userPromptSubmitted": "UserPromptSubmit"}
OTHER_TOOLS = {"bash": "Bash", "view": "Read", "create": "Write", "edit": "Edit", "task": "Agent"}
OTHER_TOOLS |= {"ask_user": "AskUserQuestion"}
DEFAULT_SECONDS = 30


class CopilotHooks:
    def __init__(self, conversation: CopilotConversation, project: bool, foreign: bool = True) -> None:
        """`project` and `foreign` say whether the project's own files count, and those in its `.claude/`."""
        self._conversation, app = conversation, conversation.app
        self._root = root = git_root(conversation.cwd) or conversation.cwd
        #: Each hook's event as it was named, its file, and its fields.
        self._hooks: list[tuple[str, str, Json]] = []
        sources = [*self._folder(f"{app.home}/hooks"), (f"{app.home}/settings.json", app.settings)]
        if project:
            sources += self._folder(f"{root}/.github/hooks")
            for name in ("settings.json", "settings.local.json"):
                sources.append((path := f"{root}/.github/copilot/{name}", app.settings_in(path)))
                if "model" in sources[-1][1]:
                    app.process.unemulated("setting model", path)
                if foreign:
                    sources.append((path := f"{root}/.claude/{name}", app.read_object(path)))
        for path, config in sources:
            if config.get("disableAllHooks"):
                app.process.unemulated("setting disableAllHooks", path)
            if "hooks" in config:
                self._add(path, config["hooks"])

    def _folder(self, folder: str) -> list[tuple[str, Json]]:
        paths = [f"{folder}/{name}" for name in listing(folder) if name.endswith(".json")]
        return [(path, self._conversation.app.read_object(path)) for path in paths]

    def _add(self, path: str, events: object) -> None:
        process = self._conversation.app.process
        for event, entries in events.items() if isinstance(events, dict) else [("", None)]:
            process.check_surface(HOOKS, [event] if event else [], path)
            for entry in entries if isinstance(entries, list) else [None]:
                group = entry if isinstance(entry, dict) else {}
                for hook in group["hooks"] if isinstance(group.get("hooks"), list) else [entry]:
                    if isinstance(hook, dict):
                        process.check_surface(HOOK_FIELDS, hook, path)
                    if isinstance(hook, dict) and isinstance(hook.get("bash", hook.get("command")), str):
                        self._hooks.append((event, path, {"matcher": group.get("matcher")} | hook))
                    else:
                        process.unemulated("a hook that has no command", path)

    def fire(self, session: AgentSession, event: str, fields: Json, call: str = "") -> Json:
        """Runs the event's hooks, up to one that refuses. Returns their joined answers.

        In those, `refusal` is the reason of one that has denied or blocked. `call` is the id of a call that they guard.
        """
        conversation = self._conversation
        names = (event, OTHER_EVENTS.get(event))
        hooks = [hook for name in names for hook in self._hooks if hook[0] == name]
        hooks.sort(key=lambda hook: [path for _, path, _ in self._hooks].index(hook[1]))
        asks_client = conversation.client.has_hooks and event != "permissionRequest"
        if not hooks and not asks_client:
            return {}
        payload = {"sessionId": conversation.id, "timestamp": session.ids.now(), "cwd": session.cwd} | fields
        invocation = {"hookInvocationId": session.ids.uuid4(), "hookType": event}
        calls = [{"id": call, "name": fields.get("toolName"), "args": fields.get("toolArgs")}]
        shown = {"sessionId": conversation.id, "cwd": session.cwd, "toolCalls": calls} if call else payload
        conversation.emit("hook.start", invocation | {"input": shown})
        joined: Json = {}
        for source, ran, answer in self._answers(session, event, hooks, asks_client, payload):
            session.process.check_surface(HOOK_OUTPUTS, [key for key in answer if answer[key] is not None], source)
            decision, reason = _decision(event, answer, ran, source)
            session.record_hook(event, decision, reason, ran)
            if isinstance(context := answer.get("additionalContext"), str):
                session.added_context.append(context)
                joined["additionalContext"] = "\n\n".join(filter(None, [joined.get("additionalContext"), context]))
            changed = answer.get("modifiedArgs", answer.get("updatedInput"))
            if event == "preToolUse" and isinstance(changed, dict):
                joined["modifiedArgs"] = payload["toolArgs"] = changed
            if decision != "none":
                joined["refusal" if decision in ("deny", "block") else decision] = reason
            if decision in ("deny", "ask"):
                break
        output = {call: joined["refusal"]} if call and "refusal" in joined else None
        output = output or {key: joined[key] for key in joined if key == "additionalContext"}
        conversation.emit("hook.end", invocation | {"success": True} | ({"output": output} if output else {}))
        return joined

    def _answers(
        self, session: AgentSession, event: str, hooks: list[tuple[str, str, Json]], asks_client: bool, payload: Json
    ) -> Iterator[tuple[str, HookDetails, Json]]:
        if asks_client:
            params = {"hookType": event, "input": payload}
            output = self._conversation.client.request("hooks.invoke", params, session.wait).get("output")
            yield "hooks.invoke", HookDetails("the client", dict(payload)), output if isinstance(output, dict) else {}
        for name, path, hook in hooks:
            tool: str = payload.get("toolName", "")
            if not tool or _matches(hook["matcher"], [tool] if name == event else [tool, OTHER_TOOLS.get(tool, tool)]):
                given = dict(payload) if name == event else _in_other_style(name, payload, session.ids.iso())
                ran, answer = self._run(session, path, hook, given)
                specific = table(answer, "hookSpecificOutput") if name != event else {}
                yield path.removeprefix(f"{self._root}/"), ran, answer | specific

    def _run(self, session: AgentSession, path: str, hook: Json, payload: Json) -> tuple[HookDetails, Json]:
        from emulators.toolkit import commands, hooks

        command: str = hook["bash" if "bash" in hook else "command"]
        env = {"COPILOT_CLI": "1", "COPILOT_HOOK_DIR": os.path.dirname(path)}
        env |= dict.fromkeys(("COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"), self._root)
        env |= {name: os.path.expandvars(value) for name, value in hooks.variables(hook).items()}
        timed = {"command": command, "timeout": hook.get("timeoutSec", hook.get("timeout", DEFAULT_SECONDS))}
        cwd = os.path.join(self._root, str(hook.get("cwd", "")))
        done = hooks.run(timed, payload, cwd, session.wait, env, [commands.bash(), "-c", command])
        if done.status == 0 and not done.output and "{" in done.stdout and done.stdout.strip() != "{}":
            session.process.unemulated("a hook's JSON among other output", path)
        return done.details(command, payload, "" if done.status == hooks.BLOCKING_STATUS else done.problem), done.output


def _decision(event: str, answer: Json, ran: HookDetails, source: str) -> tuple[HookDecision, str]:
    if event == "preToolUse":
        said, reason = answer.get("permissionDecision"), answer.get("permissionDecisionReason") or "No reason provided"
        if ran.status not in (0, 2, None):
            return "deny", f'Denied by preToolUse hook from "{source}" (hook errored)'
        if ran.status == 2 or said == "deny":
            return "deny", f"Denied by preToolUse hook: {'hook exited with code 2' if ran.status else reason}"
        return ("ask", str(reason)) if said == "ask" else ("allow" if said == "allow" else "none", "")
    if event == "permissionRequest":
        if ran.status == 2 or answer.get("behavior") == "deny":
            reason = answer.get("message") or "Permission denied by hook."
            return "deny", f"Permission denied by a PermissionRequest hook: {reason}"
        return "allow" if answer.get("behavior") == "allow" else "none", ""
    if event in ("agentStop", "userPromptSubmitted") and answer.get("decision") == "block":
        return "block", str(answer.get("reason") or "")
    return "none", ""


def _matches(matcher: object, names: list[str]) -> bool:
    """A matcher is a pattern for the whole name. Only in the other style, which has two names, is `*` one."""
    if not isinstance(matcher, str) or not matcher or (matcher == "*" and len(names) > 1):
        return True
    from emulators.toolkit import hooks

    return any(hooks.matches(f"^(?:{matcher})$", name) for name in names)


def _in_other_style(event: str, payload: Json, time: str) -> Json:
    def renamed(fields: Json) -> Json:
        return {"".join(f"_{char.lower()}" if char.isupper() else char for char in key): fields[key] for key in fields}

    found = {"hook_event_name": event, **renamed(payload), "timestamp": time}
    if "tool_name" in found:
        found["tool_name"] = OTHER_TOOLS.get(found["tool_name"], found["tool_name"])
        found["tool_input"] = found.pop("tool_args")
    return found | ({"tool_result": renamed(found["tool_result"])} if "tool_result" in found else {})
