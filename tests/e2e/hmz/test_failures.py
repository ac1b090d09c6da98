"""Bad answers, refused requests, unscripted prompts and spent budgets, as the flow meets them."""

import json
import os

import pytest

from emulators.dialects import spec
from emulators.harness import prices
from tests.e2e.hmz.harness import AGENTS

GOOD = {"good": True, "notes": "fine"}


@pytest.mark.parametrize("bad", [{"good": "perhaps"}, "It looks fine to me."], ids=["malformed", "prose"])
def test_an_answer_out_of_shape(hmz, cli, bad):
    run = hmz.run([{"reply": bad}, {"reply": GOOD}], "turns", cli, "one\ntwo", params="shaped=true")
    assert run.saw == ["OutputSchemaError", GOOD]


def test_failures_that_hmz_does_not_retry(hmz, cli):
    errors = {
        "auth": "HarnessRefused",
        "context_length": "HarnessUnrecoverable",
        "model_not_found": "HarnessUnrecoverable" if cli == "claude" else "ModelUnavailable",
        "server": "HarnessUnrecoverable",
    }
    script = [*({"when": {"prompt": kind}, "steps": [{"fail": kind}]} for kind in errors), {"reply": "well again"}]
    run = hmz.run(script, "turns", cli, "\n".join([*errors, "and now?"]))
    assert run.saw == [*errors.values(), "well again"]


def test_throttling_is_retried_once(hmz):
    kinds = ("rate_limit", "overloaded")
    script = [{"when": {"prompt": kind}, "steps": [{"fail": kind}], "times": 8} for kind in kinds]
    run = hmz.run(script, "turns:together", {cli: cli for cli in AGENTS}, "\n".join(kinds))
    assert sorted(run.saw) == sorted([cli, kind, "HarnessThrottled"] for cli in AGENTS for kind in kinds)
    assert len(run.events("prompt")) == 16


def test_a_miss_fails_the_run_though_the_flow_swallows_it(hmz, cli):
    script = [{"name": "invoices", "when": {"prompt": "add an invoice page"}, "reply": "done"}]
    run = hmz.run(script, "turns", cli, "add a billing page", options=(), status=1)
    assert run.saw == ["HarnessUnrecoverable"]
    assert len(run.events("prompt")) == 1  # so hmz did not wait to retry
    report = run.done.stderr[run.done.stderr.rindex("\nagentemu: ") :]
    for words in ("add a billing page", "invoices", "when.prompt"):
        assert words in report


def test_a_token_budget(hmz, cli):
    script = [{"reply": "ok", "usage": {"input": 10, "output": 400}, "times": "always"}]
    run = hmz.run(script, "turns:spend", cli, params="budget.output_tokens=1000")
    assert [spent["output_tokens"] for spent in run.saw] == [400, 800, 1200]
    assert "hmz exec: stopped" in run.done.stderr


def test_a_cost_budget_at_list_prices(hmz, cli):
    usage = {"input": 20_000, "output": 3_000, "cache_read": 10_000}
    rates = prices.listed()[spec(cli).model.removeprefix("anthropic/")]
    cost = sum(tokens * rate for tokens, rate in zip(usage.values(), rates, strict=False)) / 1e6
    script = [{"reply": "ok", "usage": usage, "times": "always"}]
    run = hmz.run(script, "turns:spend", cli, params=f"budget.cost={cost * 1.5}")
    assert [spent["cost"] for spent in run.saw] == pytest.approx([cost, 2 * cost])
    assert "hmz exec: stopped" in run.done.stderr


def test_the_users_own_prices_win(hmz, tmp_path):
    model = {"id": "claude-sonnet-4-6", "pricingItems": [{"category": "output_tokens", "price": 1000}]}
    model["pricingItems"].append({"category": "input_tokens", "price": 0})
    listing = {"currency": "USD", "unit": "per 1M tokens", "versions": [{"date": "2026-01-01", "models": [model]}]}
    (tmp_path / "prices.json").write_text(json.dumps(listing))
    env = os.environ | {"HUMANIZE_PRICES": str(tmp_path / "prices.json")}
    script = [{"reply": "ok", "usage": {"input": 10, "output": 2000}}]
    run = hmz.run(script, "turns:spend", "pi", params="budget.cost=1", env=env)
    assert [spent["cost"] for spent in run.saw] == [2]


def test_a_duration_budget_cuts_a_silent_turn(hmz, cli):
    script = [{"steps": [{"sleep": 600}, {"say": "too late"}]}]
    run = hmz.run(script, "turns", cli, options=(), params="budget.duration=3s,budget.graceful=false")
    assert "hmz exec: stopped" in run.done.stderr
    assert run.saw == run.events("say") == []
    assert "left running" not in run.output
