"""`review/start`: a turn in which a reviewer, a thread of its own, answers the script's entry for the review."""

import copy

from emulators import jsontext
from emulators.dialects.codex import frames, items, records, settings
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.hooks import CodexHooks
from emulators.dialects.codex.rpc.connection import AppServer
from emulators.dialects.codex.rpc.params import THREAD
from emulators.dialects.codex.session import CodexSession, prompt_of
from emulators.dialects.codex.thread import CodexThread, ThreadSettings
from emulators.dialects.codex.validation import first_error, struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest
from emulators.protocols.notation import tagged

INTERRUPTED = "Review was interrupted. Please re-run /review and wait for it to complete."
#: What the client is not told of the reviewer's turn.
HIDDEN = ("thread/status/changed", "turn/completed", "item/agentMessage/delta", "thread/tokenUsage/updated")
_PLACE = {"absolute_file_path": str, "line_range": {"start": int, "end": int}}
_FINDING = {"title": str, "body": str, "confidence_score": float, "priority": int, "code_location": _PLACE}
_OVERALL = {"overall_correctness": str, "overall_explanation": str, "overall_confidence_score": float}
OUTPUT = struct("ReviewOutputEvent", {"findings": [_FINDING], **_OVERALL})


class ReviewerThread(CodexThread):
    """Shows its turn as a part of its parent's. Its messages are shown as started, and never as completed."""

    parent: CodexThread
    shows_rate_limits = False

    def notify(self, method: str, **params: object) -> None:
        parent, item = self.parent, params.get("item")
        if method == "turn/started":
            parent.rollout.add("event_msg", records.task_started(self))
            parent.set_status(frames.active())
            parent.reviewer_turn_id = self.turn["id"]
        ends_message = method == "item/completed" and isinstance(item, dict) and item["type"] == "agentMessage"
        if "turnId" in params and not method.startswith("hook/"):
            params["turnId"] = parent.turn["id"]
        if not (ends_message or method in HIDDEN):
            parent.notify(method, **params)

    def notify_in_turn(self, method: str, **params: object) -> None:
        self.notify(method, turnId=self.turn["id"], **params)

    def complete_item(self, item: Json, turn_id: str = "") -> Json:
        shown = super().complete_item(item, turn_id)
        if item["type"] != "AgentMessage":
            row = {"type": "item_completed", "thread_id": self.id, "turn_id": self.turn["id"], "item": item}
            times = {"started_at_ms": shown["startedAtMs"], "completed_at_ms": shown["completedAtMs"]}
            self.parent.rollout.add("event_msg", row | times)
        return shown

    def fail_turn(self, error: Json) -> None:
        self.turn |= {"status": "failed", "error": error}
        self.parent.fail_turn(error)


def start(app: AppServer, request: RpcRequest) -> None:
    """Starts the review in place of any running turn."""
    session, given = app.session(request), request.params["target"]
    target = {key: value.strip() if isinstance(value, str) else value for key, value in given.items()}
    if empty := next((key for key in ("branch", "sha", "instructions") if target.get(key) == ""), None):
        raise InvalidRequest(f"{empty} must not be empty", violation=True)
    hint, prompt = _described(target)
    session.interrupt_and_join()
    with session.lock:
        turn = session.thread.new_turn()
        content = [frames.user_input({"type": "text", "text": hint})]
        asked = items.shown({"type": "UserMessage", "id": turn["id"], "content": content})
        shown = turn | {"rootTurnId": None, "items": [asked | {"startedAtMs": None, "completedAtMs": None}]}
        request.reply({"turn": shown, "reviewThreadId": session.id})
        session.start_task("review", lambda: _review(session, target, hint, prompt))


def _described(target: Json) -> tuple[str, str]:
    """What the user is shown, and the reviewer's prompt. But for a custom one, codex's own prompt goes on."""
    match target["type"]:
        case "uncommittedChanges":
            return "current changes", "Review the current code changes"
        case "baseBranch":
            branch = target["branch"]
            return f"changes against '{branch}'", f"Review the code changes against the base branch '{branch}'"
        case "commit":
            hint = ": ".join(filter(None, [f"commit {target['sha'][:7]}", target.get("title")]))
            return hint, f"Review the code changes introduced by commit {target['sha']}"
    return target["instructions"], target["instructions"]


def _review(session: CodexSession, target: Json, hint: str, prompt: str) -> None:
    thread, ids = session.thread, session.ids
    thread.complete_item({"type": "EnteredReviewMode", "id": ids.uuid7(), "target": target, "user_facing_hint": hint})
    thread.rollout.preview = thread.rollout.preview or prompt
    reviewer = _reviewer(session)
    reviewer.announce()
    for warning in settings.warnings(thread.settings.config):
        thread.warn(warning)
    reviewer.thread.new_turn()
    played = reviewer.play(prompt_of([{"type": "text", "text": prompt}]))
    reviewer.record({"event": "close"})
    thread.reviewer_turn_id = ""
    output = _output(played.last_text) if reviewer.thread.turn["status"] == "completed" and played.last_text else None
    thread.rollout.add("event_msg", records.settings_applied(thread))
    exited = thread.complete_item({"type": "ExitedReviewMode", "id": ids.uuid7(), "review_output": output})
    content = [{"type": "Text", "text": exited["review"] if output else INTERRUPTED}]
    answer = thread.complete_item({"type": "AgentMessage", "id": f"msg_{ids.uuid7()}", "content": content})
    thread.add_to_history(records.block_response(answer))
    session.check()
    if not thread.turn["error"]:
        thread.turn |= {"items": [answer], "itemsView": "summary"}


def _reviewer(session: CodexSession) -> CodexSession:
    parent, above = session.thread, session.thread.settings
    own = ThreadSettings(above.config, above.cwd, parent.client.models, copy.copy(above.policy))
    lineage = {"session_id": parent.root_id, "parent_thread_id": parent.id, "source": {"subagent": "review"}}
    params = {"ephemeral": parent.rollout.path is None, "threadSource": "subagent"}
    thread = ReviewerThread(parent.client, records.new_rollout(parent.client, own, params, lineage), own, parent)
    reviewer = CodexSession(thread, session)
    reviewer.mcp = session.mcp
    if session.hooks:
        own_hooks = [hook for hook in session.hooks.configured if not hook.event.startswith("Subagent")]
        reviewer.hooks = CodexHooks(reviewer, thread, own_hooks)
    model = above.config.get("review_model") or above.model
    reviewer.configure({"model": model, "effort": above.effort, "approvalPolicy": "never"})
    return reviewer


def _output(text: str) -> Json:
    """The reviewer's findings, if its answer holds them as JSON. Else the answer is the explanation."""
    try:
        found: Json = jsontext.loads(text[text.index("{") : text.rindex("}") + 1])
    except ValueError:
        found = {}
    if first_error(found, OUTPUT) is None:
        return found
    return {"findings": [], "overall_correctness": "", "overall_explanation": text, "overall_confidence_score": 0.0}


_TARGET = tagged(
    null_optionals=True,
    uncommittedChanges={},
    baseBranch={"branch": str},
    commit={"sha": str, "title?": str},
    custom={"instructions": str},
)
METHODS = {"review/start": (start, struct("ReviewStartParams", THREAD | {"target": _TARGET, "delivery?": ("inline",)}))}
