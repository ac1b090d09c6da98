"""The surface table against ACP's schema, and the notices that it gives."""

import json

from emulators.dialects.acp_agent.surface import METHODS, PARAMETERS
from tests import clients
from tests.dialects.acp_agent.driving import SDK

OPENING = ("session/new", "session/load", "session/resume", "session/fork")


def test_the_table_has_all_that_a_client_may_send():
    if not SDK.exists():
        clients.missing("ACP's schema is missing: run `make clients`")
    known = json.loads((SDK / "schema.unstable.json").read_text())["$defs"]
    sent = [one for name, one in known.items() if one.get("x-side") in ("agent", "protocol") and "Response" not in name]
    parameters = {key for one in sent if one["x-method"] in OPENING for key in one["properties"]}
    assert "cwd" in parameters
    assert {one["x-method"] for one in sent} - METHODS.names.keys() == set()
    assert parameters - PARAMETERS.names.keys() == set()


def test_only_what_is_dropped_gets_a_notice(agentemu, start, tmp_path):
    client = start().initialize().new(additionalDirectories=[])
    assert agentemu.unemulated == []
    client.send({"jsonrpc": "2.0", "method": "$/cancel_request", "params": {"requestId": 1}})
    client.new(additionalDirectories=[str(tmp_path)])
    first, second = map(str, agentemu.unemulated)
    assert "method $/cancel_request" in first
    assert "session parameter additionalDirectories" in second
