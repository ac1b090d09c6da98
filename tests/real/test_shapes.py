"""Every built-in scenario, on the emulator, against the shape that was saved from the real CLI."""

from functools import cache

import pytest

from emulators.real.conform import check, scenario
from emulators.script.plan import CLIS
from tests import clients

SHAPES = clients.FIXTURES / "shapes"
SCENARIOS = [one for cli in CLIS for one in scenario.scenarios(cli)]
rules = cache(scenario.rules)


@pytest.mark.parametrize("one", SCENARIOS, ids=lambda one: one.id)
def test_the_emulator_has_the_real_shape(one, monkeypatch):
    if (clients.TOOLS / "node").exists():  # extensions and plugins need it
        monkeypatch.setenv("PATH", str(clients.TOOLS / "node/bin"), prepend=":")
    verdict = check.check(one, rules(one.cli), against=SHAPES)
    assert not verdict.lines, "\n".join(verdict.lines)


def test_every_shape_has_a_scenario():
    assert set(SHAPES.rglob("*.shape")) <= {check.shape_path(SHAPES, one) for one in SCENARIOS}
