"""The models that opencode knows: a built-in catalogue, or the script's, and those of the config."""

from emulators.dialects.opencode.spec import SPEC
from emulators.hints import Json
from emulators.toolkit.prices import FREE, PRICES

#: The sets of variants that models have.
BUDGETS = ("high", "max")
THREE = ("low", "medium", "high")
FOUR = (*THREE, "max")
FIVE = (*THREE, "xhigh", "max")
#: Each model's release date, context window and variants.
ANTHROPIC = {
    "claude-fable-5": ("2026-06-07", 1_000_000, FIVE),
    "claude-fable-5-1": ("2026-09-01", 1_000_000, FIVE),
    "claude-haiku-4-5": ("2025-10-15", 200_000, BUDGETS),
    "claude-haiku-4-5-20251001": ("2025-10-15", 200_000, BUDGETS),
    "claude-haiku-5-5": ("2026-10-07", 1_000_000, FIVE),
    "claude-opus-4-5": ("2025-11-24", 200_000, THREE),
    "claude-opus-4-5-20251101": ("2025-11-24", 200_000, THREE),
    "claude-opus-4-6": ("2026-02-04", 1_000_000, FOUR),
    "claude-opus-4-7": ("2026-04-14", 1_000_000, FIVE),
    "claude-opus-4-8": ("2026-05-28", 1_000_000, FIVE),
    "claude-opus-4-8-fast": ("2026-05-28", 1_000_000, FIVE),
    "claude-opus-5": ("2026-07-24", 1_000_000, FIVE),
    "claude-opus-5-5": ("2026-09-22", 1_000_000, FIVE),
    "claude-opus-5-5-fast": ("2026-09-22", 1_000_000, FIVE),
    "claude-opus-5-fast": ("2026-07-24", 1_000_000, FIVE),
    "claude-sonnet-4-5": ("2025-09-29", 200_000, BUDGETS),
    "claude-sonnet-4-5-20250929": ("2025-09-29", 200_000, BUDGETS),
    "claude-sonnet-4-6": ("2026-02-17", 1_000_000, FOUR),
    "claude-sonnet-5": ("2026-06-29", 1_000_000, FIVE),
    "claude-sonnet-5-5": ("2026-09-28", 1_000_000, FIVE),
}
GPT = (
    *("gpt-4.1", "gpt-4.1-mini", "gpt-4o", "gpt-4o-mini", "gpt-5", "gpt-5-mini", "gpt-5-nano", "gpt-5.1", "gpt-5.2"),
    *("gpt-5.3-codex", "gpt-5.4", "gpt-5.4-mini", "gpt-5.5", "gpt-5.6-luna", "gpt-5.6-sol", "gpt-5.6-terra"),
    *("gpt-6-astra", "gpt-6-luna", "gpt-6-sol", "gpt-6.1-sol", "gpt-6.1-terra"),
)
#: opencode's own models need no login.
FREE_MODELS = ("big-pickle",)
MAX_OUTPUT_TOKENS = 32_000
RATE_KEYS = ("input", "output", "cache_read", "cache_write")


class ModelCatalogue:
    def __init__(self, config: Json, settings: Json) -> None:
        """`settings` is opencode's part of the script's `clis`."""
        self.config = config
        named: Json = config.get("provider", {})
        known: dict[str, Json] = {}
        for provider, ids in _catalogue(settings.get("models")).items():
            if settings.get("logged_in", True) or provider in ("opencode", *named):
                known[provider] = {id: {} for id in ids}
        for provider, given in named.items():
            listed = known.get(provider, {}) | given.get("models", {})
            kept = set(given.get("whitelist", listed)) - set(given.get("blacklist", ()))
            known[provider] = {id: model for id, model in listed.items() if id in kept}
        enabled, disabled = config.get("enabled_providers", known), config.get("disabled_providers", ())
        #: By provider and id: what the config says of each.
        self.known = {name: ids for name, ids in known.items() if ids and name in enabled and name not in disabled}

    def __contains__(self, model: Json) -> bool:
        return model["modelID"] in self.known.get(model["providerID"], ())

    def names(self) -> list[str]:
        providers = sorted(self.known, key=lambda provider: (not provider.startswith("opencode"), provider))
        return [f"{provider}/{id}" for provider in providers for id in sorted(self.known[provider])]

    def default(self) -> Json:
        if "model" in self.config:
            return parse(self.config["model"])
        first = (f"{provider}/{id}" for provider, ids in self.known.items() for id in ids)
        return parse(SPEC.model if parse(SPEC.model) in self else next(first, SPEC.model))

    def rates(self, model: Json) -> tuple[float, float, float, float]:
        id, cost = model["modelID"], self._configured(model).get("cost")
        listed = PRICES.get(id.removesuffix("-fast").removesuffix("-20250929"), FREE)
        factor = 2 if id.endswith("-fast") else 1
        rates = [cost.get(key, 0) for key in RATE_KEYS] if cost else [rate * factor for rate in listed]
        return rates[0], rates[1], rates[2], rates[3]

    def release_date(self, model: Json) -> str:
        return self._built_in(model)[0]

    def context_window(self, model: Json) -> int:
        window: int = self._configured(model).get("limit", {}).get("context", self._built_in(model)[1])
        return window

    def variants(self, model: Json) -> tuple[str, ...]:
        return (*self._built_in(model)[2], *self._configured(model).get("variants", ()))

    def usable_tokens(self, model: Json) -> int:
        """How many tokens a message may use before opencode compacts the conversation. 0 if that is not known."""
        given = self._configured(model)
        if given and model["modelID"] not in ANTHROPIC and "limit" not in given:
            return 0
        limit = given.get("limit", {})
        output = min(limit.get("output") or MAX_OUTPUT_TOKENS, MAX_OUTPUT_TOKENS)
        reserved = self.config.get("compaction", {}).get("reserved", min(20_000, output))
        return max(0, int(limit["input"] - reserved if limit.get("input") else self.context_window(model) - output))

    def small(self) -> Json | None:
        return parse(self.config["small_model"]) if "small_model" in self.config else None

    def uses_patches(self, model: Json) -> bool:
        """Whether the model is given `apply_patch` in place of `edit` and `write`."""
        id = str(self._configured(model).get("id", model["modelID"]))
        return "gpt-" in id and "oss" not in id and "gpt-4" not in id

    def _built_in(self, model: Json) -> tuple[str, int, tuple[str, ...]]:
        """The model's row of `ANTHROPIC`, or what is assumed of any other."""
        return ANTHROPIC.get(model["modelID"], ("", 200_000, () if self._configured(model) else THREE))

    def _configured(self, model: Json) -> Json:
        return dict(self.known.get(model["providerID"], {}).get(model["modelID"], {}))


def parse(name: str) -> Json:
    provider, _, id = name.partition("/")
    return {"providerID": provider, "modelID": id}


def name_of(model: Json) -> str:
    return f"{model['providerID']}/{model['modelID']}"


def _catalogue(scripted: list[str] | None) -> dict[str, list[str]]:
    if scripted is None:
        return {"anthropic": list(ANTHROPIC), "openai": list(GPT), "opencode": list(FREE_MODELS)}
    found: dict[str, list[str]] = {}
    for name in scripted:
        model = parse(name if "/" in name else f"anthropic/{name}")
        found.setdefault(model["providerID"], []).append(model["modelID"])
    return found
