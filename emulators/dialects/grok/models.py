"""The models that grok knows. The model stub lists the same."""

from emulators.hints import Json

#: Each model's name, and its efforts.
MODELS: dict[str, tuple[str, tuple[str, ...]]] = {
    "grok-4.6": ("Grok 4.6", ("xhigh", "high", "medium", "low")),
    "grok-4.5": ("Grok 4.5", ("high", "medium", "low")),
}
EFFORT_LABELS = {"xhigh": "Extra High Effort", "high": "High Effort", "medium": "Medium Effort", "low": "Low Effort"}
DEFAULT_EFFORT = "high"
WINDOW = 500_000


def offered(scripted: Json) -> list[str]:
    """`scripted` is grok's part of the script's `clis`. The first is the default."""
    return list(scripted.get("models") or MODELS)


def name(model: str) -> str:
    return MODELS[model][0] if model in MODELS else model


def efforts(model: str) -> tuple[str, ...]:
    return MODELS[model][1] if model in MODELS else tuple(EFFORT_LABELS)


def menu(model: str) -> list[Json]:
    return [
        {"id": one, "value": one, "label": EFFORT_LABELS[one], "description": None, "default": one == DEFAULT_EFFORT}
        for one in efforts(model)
    ]
