"""The slash commands that change or show a setting of the session.

Each function returns the text to print, and the form that the client is told it has if something has changed.
"""

from emulators.dialects.claude import models, output_styles, reloading
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.cost_report import cost_report, short
from emulators.dialects.claude.hooks import model_switch
from emulators.errors import NotEmulated


def usage(agent: ClaudeAgent, given: str) -> tuple[str, str]:
    return cost_report(agent.app.totals, agent.session.ids.now()), ""


def output_style(agent: ClaudeAgent, given: str) -> tuple[str, str]:
    app = agent.app
    names = output_styles.names(app)
    if not given:
        own = output_styles.own(app)
        chosen = app.settings.get("outputStyle", "default")
        listed = "\n".join(
            f"- {name}{' (current)' if name == chosen else ''}{f': {own[name].description}' if name in own else ''}"
            for name in names
        )
        return f"Output style: {chosen}\n\nAvailable styles:\n{listed}\n\nUsage: /output-style <style>", ""
    if not (name := next((name for name in names if name.lower() == given.lower()), None)):
        return f'Unknown output style "{given}". Available styles: {", ".join(names)}', ""
    try:
        reloading.store_settings(app, "local", {"outputStyle": name})
    except (OSError, ValueError) as error:
        return f"Could not save output style: {error}", ""
    return f"Output style set to {name}", "note"


def model(agent: ClaudeAgent, given: str) -> tuple[str, str]:
    if not given:
        return f"Current model: `{models.title(agent.session.model)}`", ""
    if (why := model_switch.switch(agent, given, "command")) is not None:
        return f"Model switch to {models.title(models.resolve(given))} was blocked by a PreModelSwitch hook: {why}", ""
    name = models.title(agent.session.model) if agent.session.model.startswith("claude-") else agent.session.model
    return f"Set model to `{name}{' (default)' if given == 'default' else ''}` for this session only", "note"


def effort(agent: ClaudeAgent, given: str) -> tuple[str, str]:
    level = given.lower()
    if level.startswith("ultracode"):
        agent.app.process.unemulated("effort ultracode", "/effort")
    if level not in (*models.EFFORTS, "auto"):
        options = (*models.EFFORTS, "auto", "ultracode [on|off]")
        unknown = f"Unknown option: {given}. Options: {', '.join(options)}"
        return unknown if given else f"Usage: /effort <{'|'.join(options)}>", ""
    agent.app.effort = None if level == "auto" else level
    text = "Effort level set to auto" if level == "auto" else f"Set effort level to {level}"
    return f"{text} (this session only)", "note_and_more"


def rename(agent: ClaudeAgent, given: str) -> tuple[str, str]:
    if not given:
        return "Couldn't generate a name: no conversation yet. Usage: /rename <name>", ""
    agent.rename(given)
    return f"Session renamed to: {given}", "note"


def context(agent: ClaudeAgent, given: str) -> tuple[str, str]:
    agent.app.process.unemulated("tokens by category", "/context")
    used, window = agent.app.totals.context_tokens, models.traits(agent.session.model).window
    tokens = f"{short(used)} / {short(window)} ({round(100 * used / window)}%)".replace(".0", "")
    return f"## Context Usage\n\n**Model:** {agent.session.model}  \n**Tokens:** {tokens}\n", ""


def mcp(agent: ClaudeAgent, given: str) -> tuple[str, str]:
    if given:
        raise NotEmulated(f"/mcp {given}")
    if not (states := [server.status for server in agent.app.mcp_pool().connections.values()]):
        return "No MCP servers are configured.", ""
    connected, disabled = states.count("connected"), states.count("disabled")
    counts = f"{connected} connected, {len(states) - connected - disabled} not connected, {disabled} disabled"
    return f"{len(states)} MCP server{'s' if len(states) > 1 else ''}: {counts}.", ""


def reload_skills(agent: ClaudeAgent, given: str) -> tuple[str, str]:
    agent.app.process.unemulated("count of the vendor's own skills", "/reload-skills")
    reloading.reload(agent.app, with_plugins=False)
    return f"Reloaded skills: {len(agent.app.skills)} skills available.", ""
