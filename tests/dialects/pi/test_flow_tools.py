import json
import os
import sys
from pathlib import Path

from tests.dialects.pi.driving import events, results

FLOW_SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    text = request.get("params", {}).get("arguments", {}).get("text", "")
    tools = [{"name": "shout", "description": "Shouts", "inputSchema": {"type": "object"}}]
    result = {"tools": tools, "content": [{"type": "text", "text": text.upper()}], "isError": text == "bad"}
    if "id" in request:
        print(json.dumps({"id": request["id"], "result": result}), flush=True)
"""


def test_the_tools_of_a_flow_need_no_node(agentemu):
    Path("pi_tools.cjs").write_text("throw new Error('Node ran it');")
    steps = [{"tool": {"server": "humanize", "name": "shout", "input": {"text": text}}} for text in ("hi", "bad")]
    agentemu.script({"turns": [{"steps": steps}]})
    launchers = os.path.dirname(agentemu.path("pi"))
    env = os.environ | {"HMZ_PI_TOOLS": json.dumps([sys.executable, "-c", FLOW_SERVER]), "PATH": launchers}
    assert results(events("--extension", "pi_tools.cjs", "go", env=env)) == [("HI", False), ("BAD", True)]
