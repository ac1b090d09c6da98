"""The drill on real clients, and what docs/faults.md says of it."""

import json
import re
import subprocess
import sys

import pytest

from emulators.dialects import spec
from emulators.drill.catalogue import FAULTS, PIPE_FAULTS
from emulators.registry import CLIS
from tests import clients

DRILL = [sys.executable, "-m", "emulators", "drill", "--json"]
PAGE = (clients.ROOT / "docs" / "faults.md").read_text()


def grades(folder, faults, *words):
    named = [word for fault in faults for word in ("--fault", fault)]
    done = subprocess.run([*DRILL, *named, *map(str, words)], cwd=folder, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return {row["fault"]: row["grade"] for row in json.loads(done.stdout)}


def documented(client, faults):
    table = PAGE.partition("### Measured")[2]
    header, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines() if line.startswith("|"))
    column = header.index(client)
    return {row[0].strip("`"): row[column].strip("*") for row in rows if row[0].strip("`") in faults}


def test_faults_reach_an_agent_inside_hmzs_tightest_fence(tmp_path):
    (tmp_path / "agent.py").write_text("def reply(request):\n    return 'from a function'")
    (tmp_path / "s.yaml").write_text("turns: [{call: 'agent.py:reply'}]")
    flow = f"{clients.FIXTURES}/drill/flow.py:confined"
    hmz = [clients.hmz(), "exec", "-f", flow, "-a", "agent=pi/anthropic/claude-sonnet-4-6:high"]
    faults = ["long-line", "crash"]
    found = grades(tmp_path, faults, "-s", "s.yaml", "--", *hmz, "-p", "budget.duration=10m", "hello")
    assert found == dict.fromkeys(faults, "coped")


def test_the_claude_sdk_is_graded_as_documented(tmp_path):
    faults = ["long-line", "crash", "lost-final-event"]
    found = grades(tmp_path, faults, "--", clients.python(), clients.FIXTURES / "drill" / "sdk.py")
    assert found == documented("Claude SDK", faults)


def test_the_page_has_every_fault():
    assert list(documented("Claude SDK", PIPE_FAULTS)) == list(PIPE_FAULTS)
    assert re.findall(r"^\| `(\w[\w-]+)` \|", PAGE.partition("### Its grades")[0], re.MULTILINE) == list(FAULTS)


def test_the_page_names_each_cli_that_is_exempt_from_a_fault():
    exempt = {(fault, cli) for cli in CLIS for mode in spec(cli).outputs.values() for fault in mode.exempt}
    rows = dict(re.findall(r"(?m)^\| `([\w-]+)` \|.*\|(.*)\|$", PAGE.partition("### Its grades")[0]))
    assert exempt and {(fault, cli) for fault, cli in exempt if cli not in rows[fault]} == set()


@pytest.mark.parametrize("example", re.findall(r"`(.+)` \|", PAGE.partition("| to get |")[2]))
def test_the_pages_scripts_are_valid(agentemu, tmp_path, example):
    (tmp_path / "s.yaml").write_text(example if example.startswith("start") else f"turns:\n  - {example}")
    agentemu.script(tmp_path / "s.yaml")
    assert [problem.kind for problem in agentemu.problems] == ["unused"]
    agentemu.allow("unused")
