"""The control requests that report on the conversation."""

import re
import time

from emulators.dialects.claude import frames, models, plan_file, settings
from emulators.dialects.claude.cost_report import cost_report
from emulators.dialects.claude.rpc.request import ControlRequest
from emulators.hints import Json

#: The tokens at the end of the context window that are kept free for compacting.
COMPACT_BUFFER = 33_000


def get_plan(control: ControlRequest) -> None:
    if (plan := plan_file.content(control.session.agent)) is None:
        control.succeed({"exists": False})
    else:
        control.succeed({"exists": True, "content": plan, "path": plan_file.path(control.session.agent)})


def get_session_cost(control: ControlRequest) -> None:
    control.succeed({"text": cost_report(control.app.totals, control.session.ids.now())})


def get_usage(control: ControlRequest) -> None:
    """The limits are those of a subscription, and the login here is an API key."""
    totals = control.app.totals
    spent = {"total_cost_usd": totals.cost, "model_usage": totals.report(totals.by_model)}
    times = {"total_api_duration_ms": 0, "total_duration_ms": control.session.ids.now() - totals.began}
    lines = {"total_lines_added": totals.changed_lines["+"], "total_lines_removed": totals.changed_lines["-"]}
    limits = dict.fromkeys(("subscription_type", "rate_limits", "behaviors"))
    control.succeed({"session": spent | times | lines, "rate_limits_available": False, **limits})


def get_context_usage(control: ControlRequest) -> None:
    """All that is used counts as messages, since there is no system prompt to measure."""
    model = control.session.model
    used, window = control.app.totals.context_tokens, models.traits(model).window
    categories = [
        dict(zip(("id", "name", "tokens", "color", "kind"), values, strict=True))
        for values in (
            ("messages", "Messages", used, "inactive", "used"),
            ("autocompact_buffer", "Autocompact buffer", COMPACT_BUFFER, "inactive", "buffer"),
            ("free_space", "Free space", max(0, window - used - COMPACT_BUFFER), "promptBorder", "free"),
        )
    ]
    sizes = {"totalTokens": used, "maxTokens": window, "rawMaxTokens": window, "percentage": round(100 * used / window)}
    empty: Json = {name: [] for name in ("gridRows", "memoryFiles", "mcpTools", "agents")}
    compacting = {"isAutoCompactEnabled": True, "autoCompactThreshold": window - COMPACT_BUFFER}
    control.succeed({"categories": categories, **sizes, **empty, **compacting, "model": model, "apiUsage": None})


def get_status(control: ControlRequest) -> None:
    """Only the rows that do not depend on the machine or the account."""
    app, session = control.app, control.session
    rows = [{"label": "Version", "value": app.version}, {"label": "Session ID", "value": session.id}]
    rows.append({"label": "cwd", "key": "cwd", "value": app.workspace.cwd})
    environment = {"title": "Environment", "rows": [{"label": "Model", "value": session.model}]}
    control.succeed({"sections": [{"title": "Session", "rows": rows}, environment]})


def export_conversation(control: ControlRequest) -> None:
    """Prompts, texts and the names of tools. The real CLI also draws each call and its result."""
    lines, first = [], ""
    for row in control.session.agent.store.current_chain():
        content = settings.table(row, "message").get("content")
        if "promptSource" in row:
            lines.append(f"❯ {frames.text_of(content)}")
            first = first or frames.text_of(content)
        elif row.get("type") == "assistant":
            said = (block.get("text") or block.get("name") for block in settings.objects(content))
            lines += [f"● {text}" for text in said if text]
    stamp, topic = time.strftime("%Y-%m-%d-%H%M%S"), "-".join(re.findall("[a-z0-9]+", first[:50].lower()))
    name = f"{stamp}-{topic}.txt" if topic else f"conversation-{stamp}.txt"
    control.succeed({"text": "\n".join(f"\n{line}" for line in lines), "default_filename": name})
