"""The file that the model writes its plan to in plan mode, and that ExitPlanMode shows the user."""

import os
import re

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.hints import Json
from emulators.toolkit.config import read_text


def path(agent: ClaudeAgent) -> str:
    """The session's plan file. Its name is chosen at the first use, from the prompt and at random."""
    app, store = agent.app, agent.main.store
    if not store.slug:
        words = re.findall("[a-z0-9]+", store.last_prompt.lower())[:4]
        store.slug = "-".join([*words, "plan", agent.session.ids.hex(6)])
    folder = os.path.join(app.workspace.root, str(app.settings.get("plansDirectory") or "/"))
    if not f"{os.path.normpath(folder)}/".startswith(f"{app.workspace.root}/"):
        folder = f"{app.writable_home()}/plans"
    app.workspace.plan_file = os.path.normpath(f"{folder}/{store.slug}.md")
    return app.workspace.plan_file


def content(agent: ClaudeAgent) -> str | None:
    return read_text(path(agent)) if agent.main.store.slug else None


def with_plan(agent: ClaudeAgent, given: Json) -> Json:
    """The input of ExitPlanMode as hooks and the client get it."""
    plan = content(agent)
    return given if plan is None else given | {"plan": plan, "planFilePath": path(agent)}
