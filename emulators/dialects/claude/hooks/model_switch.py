"""The hooks before and after a change of the main agent's model."""

from emulators.dialects.claude import models
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.hints import Callable, Json
from emulators.runtime import waiting
from emulators.toolkit import prices


def switch(agent: ClaudeAgent, given: str | None, source: str, done: Callable[[], object] = lambda: None) -> str | None:
    """Changes the model and calls `done`. If a hook blocks that, or asks for a person, it returns the reason."""
    old, new, size = agent.session.model, models.resolve(given), agent.app.totals.context_tokens
    fields: Json = {"from_model": old, "to_model": new, "requested_model": None if given == "default" else given}
    fields |= {"source": source, "context_tokens": size, "prompt_cache_warm": size > 0, "cache_ttl": "5m"}
    fields["estimated_cache_write_usd"] = models.cache_write_cost(new, size)
    fields["pricing"] = "catalog" if new in prices.PRICES else "default"
    hooks = agent.run_hooks("PreModelSwitch", new, fields, waiting.wait) if new != old else None
    if hooks and (hooks.blocked or hooks.decision == "ask"):
        return (*hooks.blocks, hooks.reason)[0].strip()
    agent.choose_model(given)
    done()
    if new != old:
        agent.run_hooks("PostModelSwitch", new, fields, waiting.wait)
    return None
