"""Runs the user's command hooks, and reads what they decide."""

import os
import re

from emulators.dialects.grok import surface
from emulators.dialects.grok.calls import SHELL
from emulators.dialects.grok.conversation import NOTICE, GrokConversation
from emulators.engine.session import AgentSession
from emulators.hints import HookDecision, Json, Wait
from emulators.toolkit import hooks
from emulators.toolkit.config import json_object, table
from emulators.toolkit.hooks import snake_case

#: The other names by which a matcher finds a tool.
ALIASES = {SHELL: "Bash", "read_file": "Read", "search_replace": "Edit Write MultiEdit", "write": "Write"}
#: The keys of a payload that come a second time, in snake case.
REPEATED = "sessionId transcriptPath permissionMode toolName toolInput toolResult toolUseId durationMs isInterrupt"
#: For each event that a hook can block: how its run is then reported.
GATES = {"PreToolUse": "denied", "UserPromptSubmit": "blocked", "Stop": "blocked stop", "PostToolUse": ""}
#: These may come before the session's file is written.
FIRST_EVENTS = ("SessionStart", "UserPromptSubmit")
SECONDS = {"Stop": 600, "PostToolUse": 600, "UserPromptSubmit": 30, "SessionEnd": 1.5}
DECISIONS: dict[str, HookDecision] = {"allow": "allow", "approve": "allow", "ask": "ask", "defer": "defer"}


class GrokHookResult:
    def __init__(self, event: str, name: str, run: hooks.HookRun, seconds: float) -> None:
        self.name = name
        self.source = "a user hook" if name.startswith("user:") else name.partition(":")[0]
        self.output = json_object(run.stdout) if event in GATES and run.status is not None else {}
        own = table(self.output, "hookSpecificOutput")
        said = str((event == "PreToolUse" and own.get("permissionDecision")) or self.output.get("decision") or "")
        stderr = run.stderr.strip()
        first = stderr.partition("\n")[0]
        by_status = run.status == hooks.BLOCKING_STATUS and event in GATES and not (event == "Stop" and said)
        self.blocks = by_status or said == "block" or (said == "deny" and event == "PreToolUse")
        self.decision: HookDecision = DECISIONS.get(said, "none") if run.status == 0 else "none"
        self.reason = str(own.get("permissionDecisionReason") or self.output.get("reason") or "")
        self.problem, self.error = "" if self.blocks else run.problem, ""
        if self.blocks:
            self.decision, verb = ("deny", "denied") if event == "PreToolUse" else ("block", "blocked")
            fallback = f"{verb} by hook '{name}'" + (" (exit code 2)" if by_status else "")
            self.reason = self.reason or (first if event == "PreToolUse" else stderr) or fallback
            self.error = GATES[event] and f"{GATES[event]}: {self.reason}"
        elif run.status is None:
            self.error = f"timed out after {round(seconds * 1000)}ms"
        elif run.status:
            self.error = f"exit code {run.status}: {first}".removesuffix(": ")
        counts = run.status == 0 and self.decision not in ("deny", "defer")
        self.context = str(own.get("additionalContext") or "") if counts else ""
        self.input = own.get("updatedInput") if counts and isinstance(own.get("updatedInput"), dict) else None


class GrokHooks:
    def __init__(self, conversation: GrokConversation, session: AgentSession, files: dict[str, tuple[str, Json]]):
        self._conversation, self._session = conversation, session
        #: For each event: each hook's name, matcher, file and entry.
        self._hooks: dict[str, list[tuple[str, object, str, Json]]] = {}
        process = session.process
        for path, (source, events) in files.items():
            for event, groups in events.items():
                if event in surface.HOOK_EVENTS.names or not event[:1].isupper():  # grok skips another CLI's events
                    process.check_surface(surface.HOOK_EVENTS, [event], path)
                for at, group in enumerate(groups if isinstance(groups, list) else ()):
                    listed = group.get("hooks") if isinstance(group, dict) else None
                    for index, hook in enumerate(listed if isinstance(listed, list) else ()):
                        process.check_surface(surface.HOOK_FIELDS, hook if isinstance(hook, dict) else [], path)
                        if any(hooks.configured([{"hooks": [hook]}])):
                            name = f"{source}:{snake_case(event)}[{at}].hooks[{index}]"
                            self._hooks.setdefault(event, []).append((name, group.get("matcher"), path, hook))

    def run(self, event: str, fields: Json, subject: str | None, wait: Wait) -> list[GrokHookResult]:
        """`subject` is what a matcher is tried on. A hook that denies a call is the last to run."""
        conversation, ids = self._conversation, self._session.ids
        names = [subject, *ALIASES.get(subject or "", "").split()]
        fitting = [one for one in self._hooks.get(event, []) if any(hooks.matches(one[1], name) for name in names)]
        first = {(str(one[1]), one[3]["command"]): one for one in reversed(fitting)}
        fitting = [one for one in fitting if any(one is kept for kept in first.values())]
        if not fitting:
            return []
        about = {"event_name": snake_case(event)}
        about |= {snake_case(key): fields[key] for key in ("toolName", "promptId") if key in fields}
        if len(about) > 1:
            started = {"sessionUpdate": "hook_run_started", **about, "count": len(fitting)}
            conversation.send(NOTICE, started, {"agentTimestampMs": ids.now()})
        payload, results, runs = self._payload(event, fields), [], []
        for name, _, path, hook in fitting:
            began = ids.now()
            results.append(result := self._run_one(event, name, path, hook, payload, wait))
            status = {"status": "failed", "error": result.error} if result.error else {"status": "success"}
            blocked = {"blocked": True} if result.blocks and result.error else {}
            runs.append({"name": name, "status": {**status, "elapsed_ms": ids.now() - began, **blocked}})
            if result.blocks and event in ("PreToolUse", "UserPromptSubmit"):
                break
        if event != "Notification":
            conversation.kept_notice("hook_execution", about | {"runs": runs})
        return results

    def _run_one(self, event: str, name: str, path: str, hook: Json, payload: Json, wait: Wait) -> GrokHookResult:
        session, root, command = self._session, payload["workspaceRoot"], hook["command"]
        env = hooks.variables(hook)
        env |= {"GROK_HOOK_EVENT": snake_case(event), "GROK_HOOK_NAME": name, "GROK_SESSION_ID": session.id}
        env |= {"GROK_WORKSPACE_ROOT": root, "CLAUDE_PROJECT_DIR": root}
        if set(re.findall(r"\$\{?([A-Za-z_]\w*)(?![\w:])", command)) - {*os.environ, *env}:
            session.process.unemulated("a hook's command with a variable that is not set", path)
        argv = [] if re.search(r"[\s|&;<>$]|^~", command) else [os.path.join(os.path.dirname(path), command)]
        timed = {"timeout": SECONDS.get(event, 5)} | hook
        run = hooks.run(timed, payload, session.cwd, wait, env, argv)
        result = GrokHookResult(event, name, run, hooks.timeout(timed))
        session.process.check_surface(surface.HOOK_OUTPUT, result.output, path)
        session.record_hook(event, result.decision, result.reason, run.details(command, payload, result.problem))
        return result

    def _payload(self, event: str, fields: Json) -> Json:
        conversation = self._conversation
        settings, transcript = conversation.settings, conversation.store.updates.path
        payload = {"hookEventName": snake_case(event), "sessionId": conversation.id, "cwd": conversation.cwd}
        payload["workspaceRoot"] = f"{settings.git_root}/" if settings.git_root else conversation.cwd
        payload["timestamp"] = f"{conversation.ids.iso()[:-1]}000000+00:00"
        payload |= {"transcriptPath": transcript} if conversation.prompts or event not in FIRST_EVENTS else {}
        payload |= {"permissionMode": "bypassPermissions" if conversation.always_approves else "default", **fields}
        repeated = (key for key in REPEATED.split() if key in payload)
        again = {snake_case(key).replace("_result", "_response"): payload[key] for key in repeated}
        return payload | {"hook_event_name": event, **again}
