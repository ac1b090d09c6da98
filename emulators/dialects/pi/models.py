"""pi's catalogue of models, how it reads a model's name, and the thinking levels of each."""

import os

from emulators.dialects.pi.flags import LEVELS
from emulators.dialects.pi.frames import COSTS
from emulators.dialects.pi.settings import PiSettings, lookup, read_json, texts
from emulators.dialects.pi.surface import MODEL_SETTINGS
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.toolkit import prices

LOGIN = "Use /login to log into a provider via OAuth or API key. See:\n  docs/providers.md\n  docs/models.md"
NO_MODELS = f"No models available. {LOGIN}"
#: pi compacts when less of the context window is free.
RESERVE_TOKENS = 16_384
DEFAULT = "claude-opus-5-5"
#: What pi selects when no provider has a key.
UNKNOWN: Json = {
    **dict.fromkeys(("id", "name", "api", "provider"), "unknown"),
    "baseUrl": "",
    "reasoning": False,
    "input": [],
    "cost": dict.fromkeys(COSTS, 0),
    "contextWindow": 0,
    "maxTokens": 0,
}
#: Providers whose models are not catalogued here, so that any id of theirs is taken, with each one's API.
OTHER_PROVIDERS = {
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


def _fallbacks(*names: str) -> Json:
    ids = [f"claude-{name}" for name in names]
    return {"allowedFallbackModels": [{"provider": "anthropic", "model": id, "cost": _cost(id)} for id in ids]}


#: Each model's name, `thinkingLevelMap` and `compat`. Those with no map are of the older, smaller kind.
ANTHROPIC: dict[str, tuple[str, Json, Json]] = {
    "claude-fable-5": ("Fable 5", _TOP | _ALWAYS, _ADAPTIVE | _CHANGES | _fallbacks("opus-4-8", "opus-5")),
    "claude-fable-5-1": ("Fable 5.1", _TOP | _ALWAYS, _ADAPTIVE | _EFFORT),
    "claude-fable-5-2": ("Fable 5.2", _TOP | _ALWAYS, _ADAPTIVE | _EFFORT | _fallbacks("opus-5")),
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
#: Higher rates, for requests with more input than this.
TIERS = {"claude-haiku-5-5": (100_000, (0.5, 2.5, 0.05, 0.625))}


def built_in(provider: str, id: str) -> Json:
    name, levels, compat = ANTHROPIC.get(id, ("", _TOP, {}))
    model: Json = {
        "id": id,
        "name": f"Claude {name}" if name else id,
        "api": OTHER_PROVIDERS.get(provider, "anthropic-messages"),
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


def nearly_full(model: Json) -> int:
    """Returns a count of input tokens after which pi compacts, and that leaves room for the next answer."""
    return max(int(model["contextWindow"]) - 8000, 0)


def _declared(name: str, provider: Json, given: Json) -> Json:
    """Returns a model that `models.json` gives for the provider of this name."""
    api, url = lookup(provider, "api", "") or "anthropic-messages", lookup(provider, "baseUrl", "")
    defaults = {"id": "", "name": given["id"], "api": api, "baseUrl": url, "reasoning": False}
    defaults |= {"input": ["text"], "contextWindow": 128_000, "maxTokens": 16_384}
    model = {key: lookup(given, key, default) for key, default in defaults.items()}
    model |= {"provider": name, "cost": {key: lookup(given, f"cost.{key}", 0) for key in COSTS}}
    return model | {key: given[key] for key in ("thinkingLevelMap", "compat") if lookup(given, key, {})}


class PiModels:
    """The models of anthropic, or those that the script names, and whatever `models.json` declares."""

    def __init__(self, settings: PiSettings, registered: Json | None = None) -> None:
        """`registered` has the providers of extensions, in the form of `models.json`."""
        self._settings = settings
        names = settings.process.settings.get("models") or ANTHROPIC
        keys = [name.split("/", 1) if "/" in name else ["anthropic", name] for name in names]
        models = {(provider, id): built_in(provider, id) for provider, id in keys}
        path, error = os.path.join(settings.home, "models.json"), "models.json error: Failed to parse models.json"
        file = read_json(path, lambda why: settings.warn(f"{error}: {why}\n\nFile: {path}"), lenient=True)
        for provider in lookup(file, "providers", {}).values():
            settings.process.check_surface(MODEL_SETTINGS, provider if isinstance(provider, dict) else (), path)
        for name, provider in [*lookup(file, "providers", {}).items(), *(registered or {}).items()]:
            declared = [given for given in lookup(provider, "models", []) if lookup(given, "id", "")]
            models |= {(name, given["id"]): _declared(name, provider, given) for given in declared}
            for model in models.values():
                if model["provider"] == name:
                    model["baseUrl"] = lookup(provider, "baseUrl", model["baseUrl"])
                    if compat := lookup(provider, "compat", {}):
                        model["compat"] = model.get("compat", {}) | compat
        self.models = list(models.values())
        self.available = self.models if settings.process.logged_in else []
        patterns = settings.arguments.names("--models") or texts(settings.values, "enabledModels")
        #: The models that `cycle_model` goes through, each with its pattern's level. Empty for all.
        self.scope = self._matching(patterns) if patterns else []

    def exact(self, provider: object, id: object) -> Json | None:
        listed = [model for model in self.available if model["provider"] == provider]
        if self.available and not listed and isinstance(id, str) and str(provider) in OTHER_PROVIDERS:
            return built_in(str(provider), id)
        return next((model for model in listed if model["id"] == id), None)

    def choose(self, resumed: bool, last: tuple[object, object] | None) -> tuple[Json, str | None]:
        """Returns a session's model, by the flags, its `last` one or the settings, and any level in that name."""
        settings, arguments = self._settings, self._settings.arguments
        provider = arguments.get("--provider")
        if text := arguments.get("--model"):
            return self.resolve(text, provider, arguments.level)
        if provider:
            raise Refusal(f"Error: --provider requires --model (for example: --provider {provider} --model <pattern>)")
        if "--api-key" in arguments and not self.scope:
            raise Refusal(
                "Error: --api-key requires a model to be specified via --model, --provider/--model, or --models"
            )
        saved = self.exact(settings.get("defaultProvider", ""), settings.get("defaultModel", ""))
        if self.scope and not resumed:
            return next((scoped for scoped in self.scope if scoped[0] == saved), self.scope[0])
        model = saved or self.exact("anthropic", DEFAULT) or next(iter(self.available), UNKNOWN)
        if model is UNKNOWN:
            settings.warn(NO_MODELS)
        elif last:
            if restored := self.exact(*last):
                return restored, None
            settings.warn(f"Could not restore model {last[0]}/{last[1]}. Using {full_name(model)}")
        return model, None

    def resolve(self, text: str, provider: str | None = None, level: str | None = None) -> tuple[Json, str | None]:
        """Returns the model that `--model` and `--provider` name, and the level that its suffix names."""
        providers = {name.lower(): name for name in (*OTHER_PROVIDERS, *(model["provider"] for model in self.models))}
        if provider and provider.lower() not in providers:
            raise Refusal(f'Error: Unknown provider "{provider}". Use --list-models to see available providers/models.')
        prefix, slash, rest = text.partition("/")
        id = text
        if slash and prefix.lower() in ([provider.lower()] if provider else providers):
            provider, id = prefix, rest
        provider = provider and providers[provider.lower()]
        pool = [model for model in self.models if provider in (None, model["provider"])]
        base, suffix = _split_level(id)
        if model := _best(id, pool):
            return model, None
        if model := _best(base, pool):
            return model, suffix
        provider = provider or ("openai" if base in prices.PRICES and base.startswith("gpt") else None)
        if not provider:
            raise Refusal(f'Error: Model "{text}" not found. Use --list-models to see available models.')
        if provider in OTHER_PROVIDERS:
            return built_in(provider, base), suffix
        id, suffix = (id, None) if level else (base, suffix)
        self._settings.warn(f'Model "{id}" not found for provider "{provider}". Using custom model id.')
        like = next((model for model in pool if model["id"] == DEFAULT), pool[0])
        thinks = like["reasoning"] or (level or suffix or "off") != "off"
        return like | {"id": id, "name": id, "reasoning": thinks}, suffix

    def _matching(self, patterns: list[str]) -> list[tuple[Json, str | None]]:
        from fnmatch import fnmatchcase

        found: dict[str, tuple[Json, str | None]] = {}
        for pattern in patterns:
            text, level = _split_level(pattern.lower())
            names = {full_name(model).lower(): model for model in self.available}
            matches = [m for name, m in names.items() if fnmatchcase(name, text) or fnmatchcase(m["id"].lower(), text)]
            if not matches and (best := _best(text.rpartition("/")[2], self.available)):
                matches = [best]
            if not matches:
                self._settings.warn(f'No models match pattern "{pattern}"')
            for model in matches:
                found.setdefault(full_name(model), (model, level))
        return list(found.values())


def _split_level(text: str) -> tuple[str, str | None]:
    base, colon, suffix = text.rpartition(":")
    return (base, suffix) if colon and suffix in LEVELS else (text, None)


def full_name(model: Json) -> str:
    return f"{model['provider']}/{model['id']}"


def configured_level(settings: PiSettings, model: Json) -> str | None:
    level = settings.get("modelThinkingLevels", {}).get(full_name(model))
    return level or settings.get("defaultThinkingLevel", "") or None


def _best(text: str, pool: list[Json]) -> Json | None:
    """Returns the model with this id, or else the last undated one whose id or name contains the text."""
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
    """Returns the level if the model has it, or else the next higher one, or else its highest."""
    has = levels(model)
    wanted = LEVELS.index(level) if level in LEVELS else 0
    return next((one for one in LEVELS[wanted:] if one in has), has[-1])
