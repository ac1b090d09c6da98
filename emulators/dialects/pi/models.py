"""pi's catalogue of models, how it reads a model's name, and the thinking levels of each."""

from __future__ import annotations

import os

from emulators.dialects.pi.flags import LEVELS
from emulators.dialects.pi.settings import lookup, read_json
from emulators.errors import Refusal
from emulators.toolkit import prices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from emulators.types import Json

COSTS = ("input", "output", "cacheRead", "cacheWrite")
DEFAULT = "claude-opus-5-5"
#: What pi selects when no provider has a key.
UNKNOWN: Json = {
    "id": "unknown",
    "name": "unknown",
    "api": "unknown",
    "provider": "unknown",
    "baseUrl": "",
    "reasoning": False,
    "input": [],
    "cost": dict.fromkeys(COSTS, 0),
    "contextWindow": 0,
    "maxTokens": 0,
}
#: Providers whose models are not catalogued here, so that any id of theirs is taken, with each one's API.
ELSEWHERE = {
    "amazon-bedrock": "bedrock-converse-stream",
    "google": "google-generative-ai",
    "google-vertex": "google-vertex",
    "mistral": "mistral-conversations",
    "openai-codex": "openai-codex-responses",
    **dict.fromkeys(("openai", "azure", "xai"), "openai-responses"),
    **dict.fromkeys(("kimi-coding", "minimax", "vercel-ai-gateway"), "anthropic-messages"),
    **dict.fromkeys(("baseten", "cerebras", "deepseek", "fireworks", "github-copilot", "groq"), "openai-completions"),
    **dict.fromkeys(("huggingface", "moonshotai", "nvidia", "opencode", "openrouter"), "openai-completions"),
    **dict.fromkeys(("together", "xiaomi", "zai"), "openai-completions"),
}

_TOP: Json = {"xhigh": "xhigh", "max": "max"}
_FROM_LOW: Json = {"minimal": None, "low": "low", "medium": "medium", "high": "high", **_TOP}
_ALWAYS: Json = {"off": None}
_ADAPTIVE: Json = {"forceAdaptiveThinking": True}
_FIXED: Json = {**_ADAPTIVE, "supportsTemperature": False}
_CHANGES: Json = {"supportsMidConvoSystemMessages": True, "supportsMidConvoToolChanges": True}
_EFFORT: Json = {"supportsMidConvoEffort": True, **_CHANGES}


def _cost(id: str) -> Json:
    return dict(zip(COSTS, prices.PRICES.get(id, prices.FREE), strict=True))


def _fallbacks(*ids: str) -> Json:
    return {"allowedFallbackModels": [{"provider": "anthropic", "model": id, "cost": _cost(id)} for id in ids]}


#: Each model's name, `thinkingLevelMap` and `compat`. Those with no map are of the older, smaller kind.
ANTHROPIC: dict[str, tuple[str, Json, Json]] = {
    "claude-fable-5": (
        "Fable 5",
        _TOP | _ALWAYS,
        _ADAPTIVE | _CHANGES | _fallbacks("claude-opus-4-8", "claude-opus-5"),
    ),
    "claude-fable-5-1": ("Fable 5.1", _TOP | _ALWAYS, _ADAPTIVE | _EFFORT),
    "claude-fable-5-2": ("Fable 5.2", _TOP | _ALWAYS, _ADAPTIVE | _EFFORT | _fallbacks("claude-opus-5")),
    "claude-haiku-4-5": ("Haiku 4.5 (latest)", {}, {}),
    "claude-haiku-4-5-20251001": ("Haiku 4.5", {}, {}),
    "claude-haiku-5-5": ("Haiku 5.5", _FROM_LOW, _FIXED | _EFFORT),
    "claude-opus-4-5": ("Opus 4.5 (latest)", {}, {}),
    "claude-opus-4-5-20251101": ("Opus 4.5", {}, {}),
    "claude-opus-4-6": ("Opus 4.6", {"max": "max"}, _ADAPTIVE),
    "claude-opus-4-7": ("Opus 4.7", _TOP, _FIXED),
    "claude-opus-4-8": ("Opus 4.8", _TOP, _FIXED | _CHANGES),
    "claude-opus-5": ("Opus 5", _TOP, _FIXED | _EFFORT),
    "claude-opus-5-5": ("Opus 5.5", _FROM_LOW | _ALWAYS, _FIXED | _EFFORT),
    "claude-sonnet-4-6": ("Sonnet 4.6", {"max": "max"}, _ADAPTIVE),
    "claude-sonnet-5": ("Sonnet 5", _TOP, _FIXED),
    "claude-sonnet-5-5": ("Sonnet 5.5", _FROM_LOW | _ALWAYS, _FIXED | _EFFORT),
}
#: Dearer rates, for requests with more input than this.
TIERS = {"claude-haiku-5-5": (100_000, (0.5, 2.5, 0.05, 0.625))}


def _built_in(provider: str, id: str) -> Json:
    name, levels, compat = ANTHROPIC.get(id, ("", _TOP, {}))
    model: Json = {
        "id": id,
        "name": f"Claude {name}" if name else id,
        "api": ELSEWHERE.get(provider, "anthropic-messages"),
        "provider": provider,
        "baseUrl": "https://api.anthropic.com" if provider == "anthropic" else "",
        "reasoning": True,
        "input": ["text", "image"],
        "cost": _cost(id),
        "contextWindow": 1_000_000 if levels else 200_000,
        "maxTokens": 128_000 if levels else 64_000,
        **({"thinkingLevelMap": levels} if levels else {}),
        "compat": compat | {"supportsStrictTools": True},
        "promptCache": {"short": 300, "long": 3600},
        "inputLimits": {
            "maxRequestBytes": 32 << 20,
            "images": {
                "maxPerRequest": 600 if levels else 100,
                "resize": {"maxWidth": 2000, "maxHeight": 2000, "maxBytes": 4_718_592, "jpegQuality": 80},
            },
        },
        "type": "chat",
    }
    if id in TIERS:
        model["cost"]["tiers"] = [{"inputTokensAbove": TIERS[id][0], **dict(zip(COSTS, TIERS[id][1], strict=True))}]
    return model


def _declared(name: str, provider: Json) -> Iterator[Json]:
    for given in lookup(provider, "models", []):
        if id := lookup(given, "id", ""):
            api, url = (lookup(provider, key, "") for key in ("api", "baseUrl"))
            defaults = {"id": id, "name": id, "api": api or "anthropic-messages", "baseUrl": url, "reasoning": False}
            defaults |= {"input": ["text"], "contextWindow": 128_000, "maxTokens": 16_384}
            model = {key: lookup(given, key, default) for key, default in defaults.items()}
            model |= {"provider": name, "cost": {key: lookup(given, f"cost.{key}", 0) for key in COSTS}}
            model |= {key: given[key] for key in ("thinkingLevelMap", "compat") if lookup(given, key, {})}
            yield model


class Catalogue:
    """Signed in to anthropic and to whatever `models.json` declares. `scripted` is the script's `clis.pi`."""

    def __init__(self, home: str, scripted: Json, warn: Callable[[str], object]) -> None:
        self._warn = warn
        self.logged_in: bool = scripted.get("logged_in", True)
        named = [
            name.split("/", 1) if "/" in name else ["anthropic", name] for name in scripted.get("models") or ANTHROPIC
        ]
        models = {(provider, id): _built_in(provider, id) for provider, id in named}
        path = os.path.join(home, "models.json")
        file = read_json(
            path, lambda why: warn(f"models.json error: Failed to parse models.json: {why}\n\nFile: {path}")
        )
        for name, provider in lookup(file, "providers", {}).items():
            models |= {(name, model["id"]): model for model in _declared(name, provider)}
            for model in models.values():
                if model["provider"] == name:
                    model["baseUrl"] = lookup(provider, "baseUrl", model["baseUrl"])
                    if compat := lookup(provider, "compat", {}):
                        model["compat"] = model.get("compat", {}) | compat
        self.models = list(models.values())

    @property
    def available(self) -> list[Json]:
        return self.models if self.logged_in else []

    def exact(self, provider: object, id: object) -> Json | None:
        listed = next((model for model in self.available if (model["provider"], model["id"]) == (provider, id)), None)
        if listed is None and self.logged_in and isinstance(id, str) and provider in self._unlisted():
            return _built_in(str(provider), id)
        return listed

    def default(self) -> Json:
        return self.exact("anthropic", DEFAULT) or next(iter(self.available), UNKNOWN)

    def resolve(self, text: str, provider: str | None = None, level: str | None = None) -> tuple[Json, str | None]:
        """The model that `--model` and `--provider` name, and the level that its ending names."""
        providers = {name.lower(): name for name in (*ELSEWHERE, *(model["provider"] for model in self.models))}
        if provider and provider.lower() not in providers:
            raise Refusal(f'Error: Unknown provider "{provider}". Use --list-models to see available providers/models.')
        prefix, slash, rest = text.partition("/")
        id = text
        if slash and prefix.lower() in ([provider.lower()] if provider else providers):
            provider, id = prefix, rest
        provider = provider and providers[provider.lower()]
        pool = [model for model in self.models if provider in (None, model["provider"])]
        base, ending = split_level(id)
        if model := _best(id, pool):
            return model, None
        if model := _best(base, pool):
            return model, ending
        provider = provider or ("openai" if base in prices.PRICES and base.startswith("gpt") else None)
        if not provider:
            raise Refusal(f'Error: Model "{text}" not found. Use --list-models to see available models.')
        if provider in ELSEWHERE:
            return _built_in(provider, base), ending
        id, ending = (id, None) if level else (base, ending)
        self._warn(f'Model "{id}" not found for provider "{provider}". Using custom model id.')
        like = next((model for model in pool if model["id"] == DEFAULT), pool[0])
        thinks = like["reasoning"] or (level or ending or "off") != "off"
        return like | {"id": id, "name": id, "reasoning": thinks}, ending

    def scope(self, patterns: list[str]) -> list[tuple[Json, str | None]]:
        """The models of `--models`, which `cycle_model` goes through, each with its pattern's level."""
        from fnmatch import fnmatchcase

        found: dict[str, tuple[Json, str | None]] = {}
        for pattern in patterns:
            text, level = split_level(pattern.lower())
            names = {f"{model['provider']}/{model['id']}".lower(): model for model in self.available}
            matches = [m for name, m in names.items() if fnmatchcase(name, text) or fnmatchcase(m["id"].lower(), text)]
            if not matches and (best := _best(text.rpartition("/")[2], self.available)):
                matches = [best]
            if not matches:
                self._warn(f'No models match pattern "{pattern}"')
            for model in matches:
                found.setdefault(f"{model['provider']}/{model['id']}", (model, level))
        return list(found.values())

    def _unlisted(self) -> list[str]:
        return [name for name in ELSEWHERE if all(model["provider"] != name for model in self.models)]


def split_level(text: str) -> tuple[str, str | None]:
    base, colon, ending = text.rpartition(":")
    return (base, ending) if colon and ending in LEVELS else (text, None)


def _best(text: str, pool: list[Json]) -> Json | None:
    """The model of that id; else, of those whose id or name holds the text, the last that has no date."""
    text = text.lower()
    matches = [model for model in pool if model["id"].lower() == text]
    matches = matches or [model for model in pool if text in model["id"].lower() or text in model["name"].lower()]
    return max(matches, key=lambda model: (not model["id"][-8:].isdigit(), model["id"]), default=None)


def levels(model: Json) -> list[str]:
    if not model["reasoning"]:
        return ["off"]
    mapped = model.get("thinkingLevelMap", {})
    return [level for level in LEVELS if mapped.get(level, None if level in _TOP else level) is not None] or ["off"]


def clamp(model: Json, level: object) -> str:
    """A level that the model lacks moves up to the next that it has, or else down."""
    has = levels(model)
    wanted = LEVELS.index(level) if level in LEVELS else 0
    return next((one for one in LEVELS[wanted:] if one in has), has[-1])
