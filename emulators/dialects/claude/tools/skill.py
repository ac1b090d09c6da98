"""The Skill tool."""

from emulators.dialects.claude import frames, models, skills, surface
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.tools import outcomes, skill_commands
from emulators.engine.events import Call, ToolOutcome
from emulators.engine.tools import load
from emulators.hints import Json


def check(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    """Returns the error for a skill that the model cannot use."""
    if not (skill := skills.find(agent.app, name := call.input["skill"])):
        if name in surface.BUNDLED_COMMANDS.names:
            agent.app.process.check_surface(surface.BUNDLED_COMMANDS, [name], "a Skill call")
        return outcomes.invalid(f"Unknown skill: {name}")
    if skill.is_on("disable-model-invocation"):
        return outcomes.invalid(f"Skill {skill.name} cannot be used with Skill tool due to disable-model-invocation.")
    return None


def run(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    if not (skill := skills.find(agent.app, call.input["skill"])):  # a hook has changed the input
        return outcomes.invalid(f"Unknown skill: {call.input['skill']}")
    try:
        text = use(agent, skill, call.input.get("args", ""), call.id)
    except skill_commands.SkillCommandError as error:
        return outcomes.error(str(error))
    if skill.fields.get("context") == "fork":
        return load("emulators.dialects.claude", "forked_skills.as_call")(agent, skill, text, call.id)  # type: ignore[no-any-return]
    result: Json = {"success": True, "commandName": skill.name}
    if allowed := skill.tools("allowed-tools"):
        result["allowedTools"] = allowed
    if "model" in skill.fields:
        result["model"] = agent.session.model
    outcome = outcomes.success(f"Launching skill: {skill.name}", result)
    outcome.native["follows"] = frames.text(text)
    return outcome


def offer_for(app: ClaudeApp, path: str) -> None:
    """Puts the skills on offer whose `paths` match a file that a tool has used."""
    for skill in list(app.waiting_skills.values()):
        if rules.matches(app, [f"Read({glob})" for glob in skill.globs], "Read", {"file_path": path}):
            app.skills.setdefault(skill.name, app.waiting_skills.pop(skill.name))
            app.woken_skills.add(skill.path)
            app.client.notify("commands_changed", commands=list(frames.commands(app).values()))


def use(agent: ClaudeAgent, skill: skills.Skill, arguments: str, call_id: str | None = None) -> str:
    """Returns the text for the model. Raises SkillCommandError."""
    skills.use(agent.app, skill)
    text = skill_commands.expanded(agent, skill, arguments, call_id)
    if skill.fields.get("context") == "fork":
        return text
    if skill.fields.get("effort") in models.EFFORTS:
        agent.own_effort = skill.fields["effort"]
    agent.add_context(text)
    agent.mentions.append(text)
    if isinstance(model := skill.fields.get("model"), str) and model != "inherit":
        agent.borrow_model(model)
    return text
