"""codex's catalogue of models."""

from emulators.hints import Json

EFFORTS = ("low", "medium", "high", "xhigh", "max", "ultra", "persistent")
#: The share of a context window that a thread may fill, in per cent.
USABLE = 95


class CodexModel:
    """A model that takes the efforts up to `max_effort`. `agents` is the version of its subagent tools."""

    def __init__(
        self,
        name: str,
        effort: str = "medium",
        max_effort: str = "ultra",
        *,
        window: int = 272_000,
        agents: str | None = "v2",
        family: str | None = "3000",
        max_window: int = 872_000,
        **listing: object,
    ) -> None:
        self.name = name
        self.effort = effort
        self.efforts = EFFORTS[: EFFORTS.index(max_effort) + 1]
        self.window = window
        self.agents = agents
        #: A thread that changes to a model of another family is compacted.
        self.family = family
        self.max_window = max_window
        #: The fields of its `model/list` entry that differ from the defaults.
        self.listing = listing


def _upgrade(slug: str) -> Json:
    offer = {"upgradeCopy": None, "modelLink": None, "migrationMarkdown": f"Try {slug}.", "retirementAt": None}
    return {"upgrade": slug, "upgradeInfo": {"model": slug, **offer}}


_TO_SOL, _TO_LUNA = _upgrade("gpt-6-sol"), _upgrade("gpt-6-luna")
_CYBER: Json = {"hidden": True, "modelSpecialty": "cyber", "additionalSpeedTiers": [], "serviceTiers": []}
#: In order of preference: the first is the default.
MODELS = {
    "gpt-6.3-astra": CodexModel("GPT-6.3-Astra", "low", "persistent", inputModalities=["text", "image", "audio"]),
    "gpt-6.2-sol": CodexModel("GPT-6.2-Sol", "low", window=500_000),
    "gpt-6.2-astra": CodexModel("GPT-6.2-Astra", "low"),
    "gpt-6.1-terra": CodexModel("GPT-6.1 Terra", "low", window=500_000),
    "gpt-6.1-sol": CodexModel("GPT-6.1-Sol", "low", window=500_000, availabilityNux={"message": "Try it."}),
    "gpt-6-astra": CodexModel("GPT-6-Astra", "low"),
    "gpt-6-sol": CodexModel("GPT-6-Sol", defaultServiceTier="priority"),
    "gpt-6-luna": CodexModel("GPT-6-Luna", max_effort="max", defaultServiceTier="priority"),
    "gpt-5.6-sol": CodexModel("GPT-5.6-Sol", "low", **_TO_SOL),
    "gpt-5.6-terra": CodexModel("GPT-5.6-Terra", **_TO_SOL),
    "gpt-5.6-luna": CodexModel("GPT-5.6-Luna", max_effort="max", agents="v1", **_TO_LUNA),
    "gpt-daybreak-blue-latest": CodexModel("Daybreak Blue", "low", **_CYBER),
    "gpt-daybreak-red-latest": CodexModel("Daybreak Red", window=372_000, max_window=372_000, **_CYBER),
    "gpt-5.5": CodexModel("GPT-5.5", max_effort="xhigh", agents=None, family="2911", max_window=272_000, **_TO_SOL),
    "codex-auto-review": CodexModel("Codex Auto Review", max_effort="max", agents="v1", hidden=True),
}


def _unknown(name: str) -> CodexModel:
    return CodexModel(name, max_effort="xhigh", agents=None, family=None, max_window=272_000)


FALLBACK = _unknown("")


def catalogue(settings: Json) -> dict[str, CodexModel]:
    """The models on offer: those of the script's `clis`, if it names any."""
    named = settings.get("models")
    return MODELS if not named else {slug: MODELS.get(slug) or _unknown(slug) for slug in named}


def raw(slug: str, model: CodexModel, rank: int) -> Json:
    """As `debug models` shows it."""
    return {
        "slug": slug,
        "display_name": model.name,
        "description": f"{model.name}, emulated.",
        "default_reasoning_level": model.effort,
        "supported_reasoning_levels": [{"effort": one, "description": f"Effort: {one}"} for one in model.efforts],
        "shell_type": "unified_exec",
        "visibility": "hide" if model.listing.get("hidden") else "list",
        "supported_in_api": True,
        "priority": rank + 1,
        "additional_speed_tiers": ["fast"],
        "service_tiers": [{"id": "priority", "name": "Fast", "description": "The faster tier"}],
        "context_window": model.window,
        "max_context_window": model.max_window,
        "effective_context_window_percent": USABLE,
        "input_modalities": ["text", "image"],
        **({"multi_agent_version": model.agents} if model.agents else {}),
    }


def listed(slug: str, model: CodexModel, rank: int) -> Json:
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
        "hidden": False,
        "supportedReasoningEfforts": [{"reasoningEffort": e, "description": f"Effort: {e}"} for e in model.efforts],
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
