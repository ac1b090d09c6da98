"""Every message of the app server fits the JSON Schema that the installed real codex generates."""

import json
import os
import subprocess
from functools import cache

import pytest
from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

from emulators.dialects.codex.rpc import methods
from emulators.dialects.codex.validation import first_error
from emulators.real.conform import client, scenario
from tests import clients
from tests.dialects.codex.driving import Server
from tests.dialects.codex.test_script import PRETENDED

SCENARIOS = [one for one in scenario.scenarios("codex") if all(run.talk and "app-server" in run.cmd for run in one.run)]
#: The responses that are not named after their requests' parameters.
RESPONSES = {
    "config/mcpServer/reload": "McpServerRefreshResponse",
    "account/logout": "LogoutAccountResponse",
    "configRequirements/read": "ConfigRequirementsReadResponse",
    **dict.fromkeys(("config/value/write", "config/batchWrite", "modelProvider/default/set"), "ConfigWriteResponse"),
}


class Protocol:
    def __init__(self, folder):
        self.folder = folder
        self.requests = self.variants("ClientRequest")

    def load(self, name):
        return json.loads(next(self.folder.rglob(f"{name}.json")).read_text())

    def variants(self, name):
        whole = self.load(name)
        return {one["properties"]["method"]["enum"][0]: whole | {"oneOf": [one]} for one in whole["oneOf"]}

    @cache  # noqa: B019
    def validator(self, kind, method):
        if kind != "response":
            return Draft7Validator(self.variants(kind)[method])
        if method not in RESPONSES:
            params = self.requests[method]["oneOf"][0]["properties"]["params"]
            return Draft7Validator(self.load(params["$ref"].rpartition("/")[2].replace("Params", "Response")))
        return Draft7Validator(self.load(RESPONSES[method]))

    def mismatch(self, frame, asked):
        """Why the frame does not fit; None if it does. `asked` are the methods that a response may be to."""
        if "method" in frame:
            validator = self.validator("ServerRequest" if "id" in frame else "ServerNotification", frame["method"])
            return best_match(validator.iter_errors(frame))
        if "error" in frame:
            return best_match(Draft7Validator(self.load("JSONRPCError")).iter_errors(frame))
        usable = [method for method in asked if method in self.requests and method != "account/rateLimits/read"]
        found = [best_match(self.validator("response", method).iter_errors(frame["result"])) for method in usable]
        return None if None in found else found[0]


@pytest.fixture(scope="module")
def protocol(tmp_path_factory):
    home = tmp_path_factory.mktemp("real")
    command = [clients.real("codex"), "app-server", "generate-json-schema", "--experimental", "--out", home / "schema"]
    env = {"PATH": clients.real_path(), "HOME": str(home), "CODEX_HOME": str(home)}
    subprocess.run(command, env=env, check=True, capture_output=True, timeout=150)
    return Protocol(home / "schema")


def requests_in(commands):
    for action in (action for command in commands for action in command.talk):
        if action.run:
            yield from requests_in([action.run])
        elif isinstance(action.send, dict) and {"id", "method"} <= action.send.keys():
            yield action.send


@pytest.mark.parametrize("one", SCENARIOS, ids=lambda one: one.name)
def test_a_scenarios_messages(protocol, one):
    recording, requests = client.play(one, real=False), list(requests_in(one.run))
    assert not recording.stuck
    frames = [frame for name, stream in recording.streams.items() if name.startswith("stdout") for frame in stream]
    assert len(frames) > 2
    for frame in frames:
        asked = [request["method"] for request in requests if request["id"] == frame.get("id")]
        assert protocol.mismatch(frame, asked) is None


def test_the_messages_that_only_a_script_can_cause(protocol, agentemu):
    helper = {"subagent": {"name": "a", "task": "t", "steps": [{"fail": "server"}]}}
    agentemu.script({"turns": [{"steps": [*PRETENDED, helper]}]})
    with Server().start() as server:
        server.prompt("go")
        frames = server.until(lambda frame: server.ends_turn(frame) and frame["params"]["threadId"] == server.session)
        assert [protocol.mismatch(frame, ["turn/start"]) for frame in frames] == [None] * len(frames)
        for method in ("thread/fork", "account/read", "config/read"):
            assert protocol.mismatch(server.about_thread(method, cwd=os.getcwd()), [method]) is None


def test_an_altered_message_does_not_fit(protocol):
    frame = {"method": "thread/status/changed", "params": {"threadId": "t", "status": {"type": "idle"}}}
    assert protocol.mismatch(frame, []) is None
    assert protocol.mismatch(frame | {"params": {"threadId": "t", "status": "idle"}}, []) is not None


def samples(node, definitions, depth=0):
    """Values that the schema allows: together they have each property, variant and name of an enum."""
    if node is True or depth > 12:
        return [None]
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        return ["/a"] if name == "AbsolutePathBuf" else samples(definitions[name], definitions, depth + 1)
    if "enum" in node:
        return node["enum"]
    variants = [*node.get("oneOf", ()), *node.get("anyOf", ()), *node.get("allOf", ())]
    found = [value for variant in variants for value in samples(variant, definitions, depth + 1)]
    if "properties" in node:
        values = {key: samples(inner, definitions, depth + 1) for key, inner in node["properties"].items()}
        bases = [base | {key: values[key][0] for key in node.get("required", ())} for base in found or [{}]]
        return bases + [bases[0] | {key: value} for key in values for value in values[key]]
    simple = {"string": ["a"], "integer": [1], "number": [1.5], "boolean": [True], "null": [None], "object": [{}]}
    simple["array"] = [[item] for item in samples(node["items"], definitions, depth + 1)] if "items" in node else []
    types = node.get("type", [])
    return found or [one for kind in ([types] if isinstance(types, str) else types) for one in simple[kind]] or [1]


def test_no_parameters_that_the_real_schema_allows_are_refused(protocol):
    refused = {
        f"{method} {params}: {error}"
        for method, whole in protocol.requests.items()
        if (own := (methods.find(method) or [None, None])[1])
        for params in samples(whole["oneOf"][0]["properties"]["params"], whole["definitions"])
        if (error := first_error(params, own))
    }
    assert sorted(refused) == []
