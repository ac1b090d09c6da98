"""The examples in docs/scenarios.md and docs/recording.md."""

import re

from ruamel.yaml import YAML

from emulators.harness.harness import Harness
from emulators.real.conform.client import play
from emulators.real.conform.scenario import Scenario
from emulators.real.drafts import output
from tests import clients, wire


def example(page):
    (block,) = re.findall(r"(?s)```yaml\n(.*?)```", (clients.ROOT / "docs" / page).read_text())
    return block


def test_the_scenario_plays():
    (given,) = YAML(typ="safe").load(example("scenarios.md")).values()
    recording = play(Scenario.model_validate(given | {"cli": "claude"}), real=False)
    assert (recording.stuck, recording.errors) == (None, [])
    assert recording.streams["stdout 2"][0]["session_id"] == recording.streams["stdout 1"][0]["session_id"]
    assert {name.rpartition("/")[2] for name in recording.streams if name.startswith("file")} == {"a.txt", "hook.jsonl"}


def test_the_draft_is_as_drafts_are_written_and_plays(work):
    text = example("recording.md")
    assert output.dumps(YAML(typ="safe").load(text)) == output.HEADER + text
    (work / "draft.yaml").write_text(text)
    (work / "roman.py").write_text("pass\n")
    with Harness("draft.yaml") as harness:
        done = wire.one_shot("pi", "Please add from_roman.", env=harness.env)
    assert wire.said(wire.frames(done.stdout)) == ["Added from_roman."]
    assert (work / "roman.py").read_text() == "return total\n"
