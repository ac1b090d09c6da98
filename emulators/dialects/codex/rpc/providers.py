"""The requests about the model providers and the collaboration modes."""

import re
from itertools import count

from emulators.dialects.codex import settings
from emulators.dialects.codex.rpc.config import load
from emulators.dialects.codex.rpc.config_writes import refusal, write
from emulators.dialects.codex.rpc.connection import AppServer
from emulators.dialects.codex.validation import struct
from emulators.errors import NotEmulated
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest
from emulators.protocols.notation import tagged

OPENAI = {"id": "openai", "name": "OpenAI", "canEdit": False, "baseUrl": None, "settings": {"type": "openai"}}
GATEWAY_KEYS = {"baseUrl": "base_url", "name": "name", "envKey": "env_key"}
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


def set_provider(app: AppServer, request: RpcRequest) -> None:
    if (id := request.params["providerId"]) not in (
        *settings.BUILT_IN_PROVIDERS,
        *load(app).get("model_providers", ()),
    ):
        raise refusal(f"Model provider `{id}` is not configured.")
    request.reply(write(app, [{"keyPath": "model_provider", "value": id}], {}))


def write_provider(app: AppServer, request: RpcRequest) -> None:
    given, known = request.params["settings"], load(app).get("model_providers", {})
    if given["type"] != "customGateway":
        raise NotEmulated(f"setting up a provider of the type `{given['type']}`")
    if (id := given.get("providerId")) in settings.BUILT_IN_PROVIDERS:
        raise refusal("A custom provider or gateway cannot use a built-in provider ID.")
    if id is not None and id not in known:
        raise refusal("Unknown provider ID.", "configPathNotFound")
    if id is None and not given.get("baseUrl"):
        raise refusal("A base URL is required to create a custom provider.")
    if given.get("baseUrl") and not re.fullmatch(r"https?://[^/?#@\s]+(/[^?#]*)?", given["baseUrl"]):
        raise refusal("Enter an HTTP(S) base URL without credentials, a query, or a fragment.")
    changes = {key: given[name] for name, key in GATEWAY_KEYS.items() if name in given}
    if id is None:
        stem = "-".join(re.findall("[a-z0-9]+", (given.get("name") or "").lower())) or "gateway"
        choices = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        id = next(one for one in choices if one not in (*known, *settings.BUILT_IN_PROVIDERS))
        changes["wire_api"] = "responses"
    write(app, [{"keyPath": f'model_providers."{id}".{key}', "value": value} for key, value in changes.items()], {})
    request.reply({"provider": _provider(id, load(app).get("model_providers", {}).get(id, {}))})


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


_GATEWAY = {f"{name}?": str for name in ("providerId", *GATEWAY_KEYS)}
_PATCH = {"settings": tagged(null_optionals=True, customGateway=_GATEWAY, bedrock={}, gcp={})}
METHODS = {
    "modelProvider/config/write": (write_provider, struct("ModelProviderConfigWriteParams", _PATCH)),
    "modelProvider/default/set": (set_provider, struct("ModelProviderDefaultSetParams", {"providerId": str})),
    "modelProvider/list": (list_providers, struct("ModelProviderListParams", {})),
    "modelProvider/capabilities/read": (read_capabilities, struct("ModelProviderCapabilitiesReadParams", {})),
    "collaborationMode/list": (list_modes, struct("CollaborationModeListParams", {})),
}
