"""Every built-in scenario, on the emulator, against the shape that was saved from the real CLI."""

from functools import cache

import pytest

from emulators.real.clis import REAL_CLIS
from emulators.real.conform import check, diff, scenario, shapes, streams
from emulators.real.conform.client import Recording
from tests import clients

SHAPES = clients.FIXTURES / "shapes"
SCENARIOS = [one for cli in REAL_CLIS for one in scenario.scenarios(cli)]
rules = cache(scenario.rules)


@pytest.mark.parametrize("one", SCENARIOS, ids=lambda one: one.id)
def test_the_emulator_has_the_real_shape(one, monkeypatch):
    if (clients.TOOLS / "node").exists():  # extensions and plugins need it
        monkeypatch.setenv("PATH", str(clients.TOOLS / "node/bin"), prepend=":")
    verdict = check.check(one, rules(one.cli), against=SHAPES)
    assert not verdict.lines, "\n".join(verdict.lines)


def test_every_shape_has_a_scenario():
    assert set(SHAPES.rglob("*.shape")) <= {check.shape_path(SHAPES, one) for one in SCENARIOS}


@pytest.mark.parametrize("cli", REAL_CLIS)
def test_what_a_rule_drops_for_a_race_is_compared_in_the_scenario_that_it_names(cli):
    for rule in rules(cli):
        if rule.compared_in:
            stored = streams.load(SHAPES / cli / f"{rule.compared_in}.shape")
            stored.pop(diff.NOT_EMULATED, None)
            other = scenario.Scenario(run=[], cli=cli, name="other/one")
            for part in [
                *({"frame": [one], "field": []} for one in rule.frame),
                *({"frame": [], "field": [one]} for one in rule.field),
            ]:
                alone = rule.model_copy(update={**part, "only": ["*"]})
                assert shapes.shape(Recording(stored), other, [alone]) != shapes.shape(Recording(stored), other, []), (
                    part
                )
