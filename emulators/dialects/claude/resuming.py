"""Finds an earlier session, and takes it up for a resume or a fork."""

import os

from emulators.dialects.claude import frames, models, settings, store
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.session import ClaudeSession
from emulators.errors import Refusal
from emulators.runtime.ids import is_uuid
from emulators.toolkit.rows import read_rows

NEEDS_SESSION = (
    "Error: --resume requires a valid session ID or session title when used with --print. "
    "Usage: claude -p --resume <session-id|title>"
)
CACHE_SECONDS = 300


def earlier_file(app: ClaudeApp, folder: str) -> str | None:
    """The file of the session to resume or fork."""
    if "--resume" not in app.arguments:
        return store.newest(folder)
    if not (given := app.arguments.get("--resume")):
        raise _cannot_resume(app, NEEDS_SESSION)
    if is_uuid(given):
        found, why = store.find(folder, given), f"No conversation found with session ID: {given}"
    else:
        found = given if given.endswith(".jsonl") and os.path.isfile(given) else store.newest(folder, given)
        why = f'{NEEDS_SESSION}. Provided value "{given}" is not a UUID and does not match any session title.'
    if found is None:
        raise _cannot_resume(app, why)
    return os.path.abspath(found)


def _cannot_resume(app: ClaudeApp, why: str) -> Refusal:
    return frames.cannot_start(app, why, "resume_target_not_found", app.arguments.get("--resume"))


def restore(session: ClaudeSession, path: str, forks: bool) -> object:
    """Takes up an earlier session's chain and totals. Returns the model that answered last."""
    rows, leaf = read_rows(path), session.app.arguments.get("--resume-session-at")
    chain = store.chain(rows, leaf)
    if leaf and not chain:
        raise _cannot_resume(session.app, f"No message found with message.uuid of: {leaf}")
    if leaf and (turn := session.app.arguments.get("--resume-drops-turn")) is not None:
        from emulators.dialects.claude import dropped_turn

        if why := dropped_turn.refusal(rows, leaf, turn):
            raise frames.cannot_start(session.app, why, None, session.id)
    session.prompts = sum(map(store.is_prompt, chain))
    session.agent.store.resume(chain)
    if session.app.backups is not None:
        session.app.backups += [row for row in rows if str(row.get("type")).startswith("file-history-")]
    session.agent.earlier_context = f"{path.removesuffix('.jsonl')}/{store.CONTEXT_FILE}"
    session.app.totals.restore(store.last(rows, "cost-state"))
    answer = settings.table(store.last([row for row in chain if "requestedModel" in row], "assistant"), "message")
    counts = settings.table(answer, "usage").values()
    session.app.totals.context_tokens = sum(count for count in counts if isinstance(count, int))
    if chain and settings.table(chain[-1], "attachment").get("type") == "hook_deferred_tool":
        from emulators.dialects.claude.hooks import deferral

        session.deferred = chain[-1]["attachment"]
        session.opening.append(deferral.resume(session, chain[-1]["attachment"], path))
    worktree = settings.table(store.last(rows, "worktree-state"), "worktreeSession")
    if (
        not forks
        and not session.app.workspace.worktree
        and all(os.path.isdir(str(worktree.get(key))) for key in ("worktreePath", "originalCwd"))
    ):
        session.app.workspace.worktree = worktree
    if forks:
        session.agent.store.deferred_rows = [row | {"sessionId": session.id} for row in chain]
    return answer.get("model")


def cache_estimates(session: ClaudeSession, path: str) -> dict[str, float]:
    idle, size = max(0, int(session.ids.now() / 1000 - os.path.getmtime(path))), session.app.totals.context_tokens
    return {
        "seconds_since_last_response": idle,
        "context_tokens": size,
        "prompt_cache_likely_expired": idle > CACHE_SECONDS,
        "estimated_cache_write_usd": models.cache_write_cost(session.model, size),
    }
