"""The requests that list the model providers and the collaboration modes."""

from emulators.dialects.codex.rpc.config import load
from emulators.dialects.codex.rpc.connection import AppServer
from emulators.dialects.codex.validation import struct
from emulators.errors import NotEmulated
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest

OPENAI = {"id": "openai", "name": "OpenAI", "canEdit": False, "baseUrl": None, "settings": {"type": "openai"}}
#: The settings with which a provider gets its credentials from elsewhere than a variable.
OTHER_AUTH = ("experimental_bearer_token", "requires_openai_auth", "auth", "aws", "gateway_oauth")


def list_providers(app: AppServer, request: RpcRequest) -> None:
    config = load(app)
    data = [OPENAI, *(_provider(id, own) for id, own in config.get("model_providers", {}).items())]
    default = {"defaultProviderId": config.get("model_provider", "openai"), "canChangeDefault": True}
    request.reply({"data": sorted(data, key=lambda provider: str(provider["id"])), **default})


def _provider(id: str, own: Json) -> Json:
    auth = {"mode": "environmentVariable", "envKey": own["env_key"]} if "env_key" in own else {"mode": "none"}
    if any(map(own.get, OTHER_AUTH)):
        auth = {"mode": "externallyConfigured", "envKey": own.get("env_key")}
    named = {"id": id, "name": own.get("name", ""), "canEdit": True, "baseUrl": own.get("base_url")}
    return named | {"settings": {"type": "customGateway", "auth": auth}}


def read_capabilities(app: AppServer, request: RpcRequest) -> None:
    config = load(app)
    id = config.get("model_provider", "openai")
    if id == "amazon-bedrock" or "capabilities" in config.get("model_providers", {}).get(id, ()):
        raise NotEmulated(f"what the provider {id} is capable of")
    request.reply({"imageGeneration": True, "webSearch": True})


def list_modes(app: AppServer, request: RpcRequest) -> None:
    efforts = {"plan": "medium", "default": None}
    data = [{"name": mode.title(), "mode": mode, "model": None, "reasoning_effort": efforts[mode]} for mode in efforts]
    request.reply({"data": data})


METHODS = {
    "modelProvider/list": (list_providers, struct("ModelProviderListParams", {})),
    "modelProvider/capabilities/read": (read_capabilities, struct("ModelProviderCapabilitiesReadParams", {})),
    "collaborationMode/list": (list_modes, struct("CollaborationModeListParams", {})),
}
