import sys

import psutil
import pytest

from emulators.protocols import mcp
from emulators.runtime import waiting

#: Tells each request back, and refuses the method that it is named. Only a signal ends it.
SERVER = """
import json, os, sys, time
for request in map(json.loads, sys.stdin):
    refusal = {"error": {"message": str(os.getpid())}}
    result = {"request": request, "protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}
    answer = refusal if request["method"] == sys.argv[1] else {"result": result}
    if "id" in request:
        print(json.dumps({"id": request["id"], **answer}), flush=True)
time.sleep(60)
"""


def connect(folder, refused="", **options):
    transport = mcp.StdioTransport([sys.executable, "-c", SERVER, refused], str(folder))
    return mcp.McpClient("echo", transport, **options).connect({}, "2025-11-25", waiting.wait)


@pytest.mark.parametrize("refused", ["initialize", "tools/list"])
def test_a_server_that_fails_the_handshake_is_ended(tmp_path, refused):
    with pytest.raises(mcp.McpError) as error:
        connect(tmp_path, refused)
    try:
        psutil.Process(int(str(error.value))).wait(30)
    except psutil.NoSuchProcess:
        pass


@pytest.mark.parametrize(("progress", "token"), [(True, {"progressToken": 2}), (False, {})])
def test_a_progress_token_is_the_id_of_its_request(tmp_path, progress, token):
    server = connect(tmp_path, progress=progress)
    request = server.call("add", {}, waiting.wait, {"own": 1})["request"]
    server.transport.close()
    assert (request["id"], request["params"]["_meta"]) == (2, {"own": 1, **token})
