"""The models that claude knows, and their aliases."""

import os

from emulators.toolkit import prices

ALIASES = {
    "default": "claude-opus-5-6",
    "opus": "claude-opus-5-6",
    "fable": "claude-fable-5-2",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
}
#: What an alias falls back to, in turn, when the service does not know its model.
OLDER: dict[str, tuple[str, ...]] = {
    "claude-opus-5-6": ("claude-opus-5-5", "claude-opus-5"),
    "claude-sonnet-5-6": ("claude-sonnet-5-5", "claude-sonnet-5"),
}
#: The model that stands in for an alias in plan mode.
IN_PLAN_MODE = {"opusplan": "opus", "haiku": "sonnet"}
FAST = ("claude-fable-5-2", "claude-opus-5-5")
#: With these, no model judges calls: `auto` mode falls back to `default`, and `plan` mode asks.
WITHOUT_AUTO = ("claude-3", "claude-haiku-4", "claude-sonnet-4-5", "claude-opus-4-5")
EFFORTS = ("low", "medium", "high", "xhigh", "max")


class ModelTraits:
    """A model's limits, and its default effort: None if it takes none. The newest have `per_turn` effort."""

    def __init__(self, window: int, output: int, effort: str | None, *, per_turn: bool = False) -> None:
        self.window, self.output, self.effort, self.per_turn = window, output, effort, per_turn


NEWEST = ModelTraits(1_000_000, 128_000, "medium", per_turn=True)
UNKNOWN = ModelTraits(1_000_000, 32_000, "high")
#: The first prefix of a model's name that fits.
FAMILIES = {
    "claude-haiku-4": ModelTraits(200_000, 32_000, None),
    "claude-sonnet-4-6": ModelTraits(200_000, 32_000, "high"),
    "claude-sonnet-4": ModelTraits(200_000, 32_000, None),
    "claude-opus-4-5": ModelTraits(200_000, 32_000, "high"),
    "claude-opus-4-6": ModelTraits(200_000, 64_000, "high"),
    "claude-opus-4": ModelTraits(1_000_000, 64_000, "high"),
}


def resolve(given: str | None) -> str:
    name = (given or "default").removesuffix("[1m]")
    if (alias := name.lower()) not in (*ALIASES, "best", "opusplan"):
        return name
    family = {"best": "opus", "default": "opus", "opusplan": "sonnet"}.get(alias, alias)
    return os.environ.get(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL", "").removesuffix("[1m]") or ALIASES[family]


def traits(model: str) -> ModelTraits:
    for prefix, found in FAMILIES.items():
        if model.startswith(prefix):
            return found
    return NEWEST if model in prices.PRICES else UNKNOWN


def rates(model: str) -> prices.Rates:
    """A model's prices. An unknown model has those of the default one."""
    return prices.PRICES.get(model) or prices.PRICES[ALIASES["default"]]


def cache_write_cost(model: str, tokens: int) -> float:
    """The estimate, in dollars, that hooks are given."""
    return round(tokens * rates(model)[3] / 1_000_000, 4)


def title(model: str) -> str:
    """A model's display name, such as "Opus 5.6"."""
    family, _, version = model.removeprefix("claude-").partition("-")
    return f"{family.capitalize()} {version.replace('-', '.')}".strip()


def catalogue(names: list[str] | None) -> list[dict[str, object]]:
    """The list for a model picker: the aliases, or the script's own names."""
    return [
        {
            "value": name,
            "resolvedModel": resolve(name),
            "displayName": "Default (recommended)" if name == "default" else title(name),
            "description": title(resolve(name)),
            "supportsEffort": True,
            "supportedEffortLevels": EFFORTS,
            "supportsAdaptiveThinking": True,
            **({"supportsFastMode": True} if resolve(name) in FAST else {}),
            "supportsAutoMode": True,
            "supportsThinkingOff": False,
        }
        for name in (ALIASES if names is None else names)
    ]
