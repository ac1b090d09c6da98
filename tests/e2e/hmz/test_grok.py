"""grok under hmz, which speaks ACP to it, and uses its one-shot mode for a shape, a fork or a reader."""

import pytest

from tests.e2e.hmz import test_failures, test_hooks, test_review, test_sessions
from tests.e2e.hmz.harness import REVIEW


def test_the_review_flow(hmz):
    run = hmz.call([*hmz.wrapper(REVIEW / "script.yaml"), *test_review.review(hmz, "grok", "grok")])
    assert run.lines("flow: ") == test_review.STORY
    assert run.field("prompt", "read_only") == [False, False, True, False, True]


@pytest.mark.parametrize(
    "check",
    [
        test_sessions.test_a_fork_carries_on_apart_from_its_trunk,
        test_sessions.test_events_and_trace_hold_the_turn,
        test_hooks.test_a_flows_own_tool,
        test_failures.test_a_token_budget,
        test_failures.test_a_cost_budget_at_list_prices,
    ],
)
def test_as_on_the_other_clis(hmz, check):
    check(hmz, "grok")


@pytest.mark.parametrize(("kind", "error"), [("auth", "HarnessRefused"), ("model_not_found", "ModelUnavailable")])
def test_hmz_sorts_a_failure_by_the_agents_log(hmz, kind, error):
    run = hmz.run([{"steps": [{"fail": kind}]}, {"reply": "well again"}], "turns", "grok", "one\ntwo")
    assert run.saw == [error, "well again"]


@pytest.mark.parametrize("flow", ["permission", "steer", "ask", "subagents", "goal"])
def test_a_flow_that_needs_more_is_refused(hmz, flow):
    run = hmz.run([{"reply": "never"}], f"hooks:{flow}", "grok", options=(), status=2)
    assert "which grok does not support" in run.done.stderr
    assert run.events("start") == []
