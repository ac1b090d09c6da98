"""Runs the command hooks of qwen's settings, and makes one verdict of their answers."""

from emulators import jsontext
from emulators.dialects.qwen import catalogue
from emulators.dialects.qwen.chat import Chat
from emulators.engine.session import AgentSession
from emulators.hints import HookDecision, Json
from emulators.runtime import together, waiting
from emulators.toolkit import commands, hooks, js_regex
from emulators.toolkit.config import table

DEFAULT_SECONDS = 60
#: What these print is for the model, even if it is no JSON.
ADD_CONTEXT = ("SessionStart", "UserPromptSubmit")


class HookVerdict:
    """Any block counts. Of the values in `hookSpecificOutput`, the last hook's count, even over a denial."""

    def __init__(self, event: str, answers: list[Json]) -> None:
        specific = {key: value for answer in answers for key, value in _specific(answer).items()}
        decisions = [answer.get("decision") for answer in answers]
        self.blocks = "block" in decisions or "deny" in decisions
        self.stops = any(answer.get("continue") is False for answer in answers)
        self.permission = specific.get("permissionDecision")
        if self.permission not in ("allow", "deny", "ask"):
            self.permission = "deny" if self.blocks else "ask" if decisions == ["ask"] else None
        reasons = "\n".join(str(answer["reason"]) for answer in answers if answer.get("reason"))
        stopping = next((str(answer["stopReason"]) for answer in answers[::-1] if answer.get("stopReason")), "")
        self.reason = stopping or reasons or "No reason provided"
        if event == "PreToolUse" and self.permission in ("deny", "ask"):
            fallback = "User confirmation required" if self.permission == "ask" else self.reason
            self.reason = str(specific.get("permissionDecisionReason") or reasons or fallback)
        #: The answer to a PermissionRequest.
        self.behavior: str | None = None
        if event == "PermissionRequest":
            given = [one for answer in answers if isinstance(one := _specific(answer).get("decision"), dict)]
            self.behavior = max(("allow" if one.get("behavior") == "allow" else "deny" for one in given), default=None)
            self.reason = "\n".join(str(one["message"]) for one in given if one.get("message"))

    def decision(self, event: str) -> HookDecision:
        """As the journal names it."""
        if event in ("PreToolUse", "PermissionRequest"):
            said = self.behavior if event == "PermissionRequest" else "deny" if self.stops else self.permission
            known: tuple[HookDecision, ...] = ("allow", "deny", "ask")
            return next((one for one in known if one == said), "none")
        return "block" if self.stops or (self.blocks and event in ("Stop", "UserPromptSubmit")) else "none"


class Hooks:
    def __init__(self, session: AgentSession, chat: Chat) -> None:
        self._session, self._chat = session, chat

    def run(self, event: str, subject: str | None, fields: Json) -> HookVerdict | None:
        session, chat = self._session, self._chat
        groups = [group for group, _ in chat.settings.gathered(f"hooks.{event}") if isinstance(group, dict)]
        groups = [group for group in groups if self._matches(group.get("matcher"), subject)]
        chosen = list({(one.get("name"), one["command"]): one for one in hooks.configured(groups)}.values())
        if not chosen:
            return None
        payload = {"session_id": session.id, "transcript_path": chat.store.path(session.id), "cwd": chat.cwd}
        payload |= {"hook_event_name": event, "timestamp": session.ids.iso()}
        payload |= {"permission_mode": chat.mode.replace("-", "_")} | fields
        runs: dict[int, hooks.HookRun] = {}

        def start(at: int) -> None:
            runs[at] = self._start(chosen[at], payload)

        places = list(range(len(chosen)))
        for batch in [[at] for at in places] if any(group.get("sequential") for group in groups) else [places]:
            list(together.each(start, batch, True))
        answers = [answer_of(event, runs[at]) for at in places]
        verdict = HookVerdict(event, [answer for answer in answers if answer])
        for hook, at, answer in zip(chosen, places, answers, strict=True):
            ran, own = runs[at], HookVerdict(event, [answer])
            decision = own.decision(event)
            counts = decision != "none" or (ran.status == hooks.BLOCKING_STATUS and answer)
            problem = "" if counts else ran.problem
            problem += " and printed nothing" if problem and ran.status and not answer else ""
            reason = "" if decision in ("none", "allow") else own.reason
            outranked = decision not in ("none", verdict.decision(event))
            session.record_hook(event, decision, reason, ran.details(hook["command"], payload, problem), outranked)
            if isinstance(context := _specific(answer).get("additionalContext"), str) and event != "PreToolUse":
                session.added_context.append(context)
            if "updatedInput" in str(_specific(answer).get("decision")):
                session.process.unemulated("updatedInput", f"the {event} hook `{hook['command']}`")
        return verdict

    def _start(self, hook: Json, payload: Json) -> hooks.HookRun:
        cwd, limit = self._chat.cwd, hook.get("timeout")
        seconds = limit if isinstance(limit, int | float) and limit > 0 else DEFAULT_SECONDS
        timed = hook | {"timeout": seconds / 1000 if seconds >= 1000 else seconds}  # a large one is in milliseconds
        env = dict.fromkeys(("QWEN_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"), cwd)
        env |= {"QWEN_CODE_SESSION_ID": self._session.id} | hooks.variables(hook)
        wait = self._session.wait if self._session.active else waiting.wait
        return hooks.run(timed, payload, cwd, wait, env, [commands.bash(), "-c", hook["command"]])

    def _matches(self, matcher: object, subject: str | None) -> bool:
        if subject is None or not isinstance(matcher, str):
            return True
        pattern, names = matcher.strip(), ["*", ".*", *catalogue.names_of(subject)]
        entries = [entry.strip() for entry in pattern.split("|") if entry.strip()]
        if not pattern.startswith(("^", "(")):
            if not pattern or any(entry in names for entry in entries):
                return True
            pattern = "|".join(entries)
        try:
            if js_regex.compiled(pattern) is None:
                self._session.process.unemulated(f"the matcher {matcher}, which is taken to match", "a hook")
            return bool(pattern) and js_regex.found(pattern, subject)
        except (js_regex.RegexSyntaxError, TimeoutError):
            return False


def _specific(answer: Json) -> Json:
    return table(answer, "hookSpecificOutput")


def answer_of(event: str, ran: hooks.HookRun) -> Json:
    """JSON counts whatever the status. Status 2 blocks only with a text on stderr."""
    blocking, printed = ran.status == hooks.BLOCKING_STATUS, ran.stdout.strip()
    text = ran.stderr.strip() if blocking else printed or ran.stderr.strip()
    if ran.status is None or not text:
        return {}
    try:
        if isinstance(parsed := jsontext.loads(text), dict):
            return parsed
    except ValueError:
        if text.startswith("{") and not blocking:
            return {}
    if blocking:
        return {"decision": "deny", "reason": text}
    if ran.status:
        return {"decision": "allow", "reason": f"Non-blocking error: {text}"}
    context = {"hookSpecificOutput": {"additionalContext": text}} if printed and event in ADD_CONTEXT else {}
    return {"decision": "allow", "reason": "Hook executed successfully", **context}
