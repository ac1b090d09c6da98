"""Providers and models in full, as the server and `models --verbose` describe them."""

from emulators.dialects.opencode.models import ANTHROPIC, BUDGETS, FOUR, THREE, ModelCatalogue
from emulators.types import Json

NAMES = {"anthropic": "Anthropic", "openai": "OpenAI", "opencode": "OpenCode Zen"}
PACKAGES = {"anthropic": "@ai-sdk/anthropic", "openai": "@ai-sdk/openai"}
MEDIA = ("text", "audio", "image", "video", "pdf")
THINKING_BUDGETS = {"high": 16000, "max": 31999}
PREFERRED = {"anthropic": "claude-sonnet-4-6"}


def providers(known: ModelCatalogue) -> list[Json]:
    return [provider(known, id) for id in known.known]


def provider(known: ModelCatalogue, id: str) -> Json:
    configured = known.config.get("provider", {})
    return {
        "id": id,
        "name": configured.get(id, {}).get("name") or NAMES.get(id, id),
        "source": "config" if id in configured else "api",
        "env": [f"{id.upper()}_API_KEY"] if id in NAMES else [],
        "options": configured.get(id, {}).get("options", {}),
        "models": {name: model(known, {"providerID": id, "modelID": name}) for name in known.known[id]},
    }


def defaults(known: ModelCatalogue) -> Json:
    return {id: PREFERRED[id] if PREFERRED.get(id) in ids else max(ids) for id, ids in known.known.items()}


def model(known: ModelCatalogue, which: Json) -> Json:
    provider, id = which["providerID"], which["modelID"]
    fast = id in ANTHROPIC and id.endswith("-fast")
    package = PACKAGES.get(provider, "@ai-sdk/openai-compatible")
    context, variants = known.context_window(which), known.variants(which)
    input, output, cache_read, cache_write = known.rates(which)
    return {
        "id": id,
        "providerID": provider,
        "api": {"id": id.removesuffix("-fast") if fast else id, "url": "", "npm": package},
        "name": known.known[provider][id].get("name") or _name(id),
        "family": "-".join(id.split("-")[:2]),
        "capabilities": {
            "temperature": "xhigh" not in variants,
            "reasoning": bool(variants),
            "attachment": True,
            "toolcall": True,
            "input": {kind: kind in ("text", "image", "pdf") for kind in MEDIA},
            "output": {kind: kind == "text" for kind in MEDIA},
            "interleaved": False,
        },
        "cost": {"input": input, "output": output, "cache": {"read": cache_read, "write": cache_write}},
        "limit": {"context": context, "output": 128_000 if context == 1_000_000 else 64_000},
        "status": "active",
        "options": {"speed": "fast"} if fast else {},
        "headers": {"anthropic-beta": "fast-mode-2026-02-01"} if fast else {},
        "release_date": known.release_date(which),
        "variants": {name: _variant(id, name, variants) for name in variants},
    }


def _variant(id: str, name: str, among: tuple[str, ...]) -> Json:
    if id not in ANTHROPIC:
        return {"reasoningEffort": name}
    if among == BUDGETS:
        return {"thinking": {"type": "enabled", "budgetTokens": THINKING_BUDGETS[name]}}
    if among == THREE:
        return {"thinking": {"type": "enabled", "budgetTokens": THINKING_BUDGETS["high"]}, "effort": name}
    return {"thinking": {"type": "adaptive"} | ({} if among == FOUR else {"display": "summarized"}), "effort": name}


def _name(id: str) -> str:
    """The display name, as in "Claude Opus 4.8 Fast". A model that also has a dated id is the "latest"."""
    if id not in ANTHROPIC:
        return id.replace("gpt-", "GPT-")
    _, family, *rest = id.split("-")
    version = ".".join(word for word in rest if len(word) == 1)
    latest = " (latest)" if any(other.startswith(f"{id}-20") for other in ANTHROPIC) else ""
    return f"Claude {family.title()} {version}{' Fast' if 'fast' in rest else ''}{latest}"
