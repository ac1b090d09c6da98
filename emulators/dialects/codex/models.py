"""codex's catalogue of models."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.types import Json

EFFORTS = ("low", "medium", "high", "xhigh", "max", "ultra", "persistent")
#: The share of a context window that a thread may fill, in per cent.
USABLE = 95


class Model:
    """It takes the efforts up to `most`. `agents` is the version of its tools for subagents."""

    def __init__(
        self,
        name: str,
        effort: str = "medium",
        most: str = "ultra",
        *,
        window: int = 272_000,
        agents: str | None = "v2",
        family: str | None = "3000",
        widest: int = 872_000,
        hidden: bool = False,
        **listing: object,
    ) -> None:
        self.name = name
        self.effort = effort
        self.efforts = EFFORTS[: EFFORTS.index(most) + 1]
        self.window = window
        self.agents = agents
        #: A thread that changes to a model of another family is compacted.
        self.family = family
        self.widest = widest
        self.hidden = hidden
        #: Where its entry in `model/list` is unlike the others.
        self.listing = listing


_CYBER: Json = {"modelSpecialty": "cyber", "additionalSpeedTiers": [], "serviceTiers": []}
#: In order of preference: the first is the default.
MODELS = {
    "gpt-6.3-astra": Model("GPT-6.3-Astra", "low", "persistent", inputModalities=["text", "image", "audio"]),
    "gpt-6.2-sol": Model("GPT-6.2-Sol", "low", window=500_000),
    "gpt-6.2-astra": Model("GPT-6.2-Astra", "low"),
    "gpt-6.1-terra": Model("GPT-6.1 Terra", "low", window=500_000),
    "gpt-6.1-sol": Model("GPT-6.1-Sol", "low", window=500_000),
    "gpt-6-astra": Model("GPT-6-Astra", "low"),
    "gpt-6-sol": Model("GPT-6-Sol", defaultServiceTier="priority"),
    "gpt-6-luna": Model("GPT-6-Luna", most="max", defaultServiceTier="priority"),
    "gpt-5.6-sol": Model("GPT-5.6-Sol", "low"),
    "gpt-5.6-terra": Model("GPT-5.6-Terra"),
    "gpt-5.6-luna": Model("GPT-5.6-Luna", most="max", agents="v1"),
    "gpt-daybreak-blue-latest": Model("Daybreak Blue", "low", hidden=True, **_CYBER),
    "gpt-daybreak-red-latest": Model("Daybreak Red", window=372_000, widest=372_000, hidden=True, **_CYBER),
    "gpt-5.5": Model("GPT-5.5", most="xhigh", agents=None, family="2911", widest=272_000),
    "codex-auto-review": Model("Codex Auto Review", most="max", agents="v1", hidden=True),
}


def _unknown(name: str) -> Model:
    return Model(name, most="xhigh", agents=None, family=None, widest=272_000)


FALLBACK = _unknown("")


def catalogue(settings: Json) -> dict[str, Model]:
    """The models on offer: those of the script's `clis`, if it names any."""
    named = settings.get("models")
    return MODELS if not named else {slug: MODELS.get(slug) or _unknown(slug) for slug in named}


def raw(slug: str, model: Model, rank: int) -> Json:
    """As `debug models` shows it."""
    return {
        "slug": slug,
        "display_name": model.name,
        "description": f"{model.name}, emulated.",
        "default_reasoning_level": model.effort,
        "supported_reasoning_levels": [{"effort": one, "description": f"Effort: {one}"} for one in model.efforts],
        "shell_type": "unified_exec",
        "visibility": "hide" if model.hidden else "list",
        "supported_in_api": True,
        "priority": rank + 1,
        "additional_speed_tiers": ["fast"],
        "service_tiers": [{"id": "priority", "name": "Fast", "description": "The faster tier"}],
        "context_window": model.window,
        "max_context_window": model.widest,
        "effective_context_window_percent": USABLE,
        "input_modalities": ["text", "image"],
        **({"multi_agent_version": model.agents} if model.agents else {}),
    }


def listed(slug: str, model: Model, rank: int) -> Json:
    """As `model/list` shows it."""
    known = raw(slug, model, rank)
    return {
        "id": slug,
        "model": slug,
        "upgrade": None,
        "upgradeInfo": None,
        "availabilityNux": None,
        "displayName": model.name,
        "description": known["description"],
        "modelSpecialty": None,
        "hidden": model.hidden,
        "supportedReasoningEfforts": [
            {"reasoningEffort": level["effort"], "description": level["description"]}
            for level in known["supported_reasoning_levels"]
        ],
        "defaultReasoningEffort": model.effort,
        "inputModalities": known["input_modalities"],
        "supportsPersonality": False,
        "multiAgentVersion": model.agents,
        "additionalSpeedTiers": known["additional_speed_tiers"],
        "serviceTiers": known["service_tiers"],
        "defaultServiceTier": None,
        "availableAccessPrograms": None,
        "isDefault": rank == 0,
        **model.listing,
    }
