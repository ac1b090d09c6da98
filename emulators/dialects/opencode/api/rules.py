"""The agents and rules of the routes under `/api`, and their requests to the client."""

import os

from emulators.dialects.opencode import permissions, project_rows, settings
from emulators.dialects.opencode.project import Project
from emulators.hints import Wait
from emulators.runtime import waiting
from emulators.types import Json

#: The rules of the built-in agents that only the older routes have.
OLDER_RULES: dict[str, Json] = {"plan": {"task": {"general": "deny"}}, "explore": {"list": "allow", "bash": "allow"}}
ORDER = ("build", "plan", "general", "explore", "compaction", "title", "summary")


def config(project: Project) -> Json:
    """The config without `config.json` and the variables, which these routes do not read."""
    named = os.environ.get("OPENCODE_CONFIG")
    layers = [(path, layer) for path, layer in project.layers if path.endswith((*settings.NAMES, ".md"))]
    return settings.combine([(path, layer) for path, layer in layers if path != named])


def agents(project: Project) -> dict[str, Json]:
    """The agents of the older routes, without `doom_loop`, `OLDER_RULES` and the last rule, for saved tool output."""
    found = permissions.agents(config(project), project.context.data, project.worktree, [])
    for name, agent in found.items():
        own = agent["permission"][:-1] if agent["permission"][-1]["action"] == "allow" else agent["permission"]
        for rule in permissions.rules({"doom_loop": "ask", **OLDER_RULES.get(name, {})}):
            own.remove(rule)
        agent["permission"] = own
    return {name: found[name] for name in (*ORDER, *found) if name in found}


class ApiQuestions:
    """The permission requests and questions that are open, each with a list for its answer."""

    def __init__(self) -> None:
        self.open: dict[str, tuple[Project, Json, list[Json]]] = {}

    def listed(self, prefix: str) -> list[tuple[Project, Json]]:
        return [(project, asked) for id, (project, asked, _) in self.open.copy().items() if id.startswith(prefix)]

    def effect(self, project: Project, rules: permissions.Rules, action: str, resources: list[str]) -> tuple[str, Json]:
        """Whether to "allow", "ask" or "deny", and the rule that says so. A saved answer lifts no "deny"."""
        saved = project_rows.saved_permissions(project.context, project.id)
        allowed = [{"permission": one["action"], "pattern": one["resource"], "action": "allow"} for one in saved]
        for effect, among in (("deny", rules), ("ask", rules + allowed), ("allow", rules + allowed)):
            for resource in resources:
                if (rule := permissions.deciding(action, resource, among))["action"] == effect:
                    return effect, rule
        return "allow", {}

    def post(self, project: Project, kind: str, asked: Json) -> list[Json]:
        """Publishes a "permission" request or a "question"."""
        answers: list[Json] = []
        self.open[asked["id"]] = project, asked, answers
        project.publish(f"{kind}.v2.asked", **asked)
        return answers

    def ask(self, project: Project, kind: str, fields: Json, wait: Wait) -> Json:
        asked = {"id": project.context.new_id(kind[:3]), **fields}
        answers = self.post(project, kind, asked)
        try:
            with waiting.WaitingFor(f"an answer to its request {kind}.v2.asked"):
                wait(lambda: answers)
        finally:
            self.open.pop(asked["id"], None)
        return answers[0]

    def answer(self, id: str, event: str, message: str | None = None, **fields: object) -> None:
        if found := self.open.pop(id, None):
            project, asked, answers = found
            project.publish(event, sessionID=asked["sessionID"], requestID=id, **fields)
            answers.append({**fields, "message": message})
            waiting.wake()

    def reply(self, project: Project, asked: Json, reply: str, message: str | None) -> None:
        """A rejection also answers the session's other requests, and "always" those that it covers."""
        saved = asked.get("save", []) if reply == "always" else []
        for resource in saved:
            project_rows.save_permission(
                project.context, project.context.new_id("psv"), project.id, asked["action"], resource
            )
        others = [other for own, other in self.listed("per") if own is project and other is not asked]
        self.answer(asked["id"], "permission.v2.replied", message, reply=reply)
        for other in others:
            if reply == "reject":
                is_settled = other["sessionID"] == asked["sessionID"]
            else:
                covered = (any(permissions.matches(one, pattern) for pattern in saved) for one in other["resources"])
                is_settled = other["action"] == asked["action"] and bool(saved) and all(covered)
            if is_settled:
                self.answer(other["id"], "permission.v2.replied", reply=reply)
