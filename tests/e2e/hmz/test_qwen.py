"""hmz on qwen: what it grants, and what it refuses."""

import json

import pytest

from tests import clients
from tests.e2e.hmz.harness import REVIEW
from tests.e2e.hmz.test_review import STORY, review
from tests.e2e.hmz.test_sessions import TRACE


def test_the_review_flow(hmz):
    run = hmz.call([*hmz.wrapper(REVIEW / "script.yaml"), *review(hmz, "qwen", "qwen")])
    assert run.lines("flow: ") == STORY
    assert run.field("prompt", "read_only") == [False, False, True, False, True]
    assert set(run.field("prompt", "effort")) == {"high"}


def test_a_fork_carries_on_apart_from_its_trunk(hmz):
    script = [{"when": {"turn": 1}, "reply": "root"}]
    script += [{"when": {"turn": 2, "prompt": name}, "reply": name} for name in ("branch", "trunk")]
    run = hmz.run(script, "turns:fork", "qwen")
    assert run.saw == ["root", "branch", "trunk"]
    trunk, branch, again = run.field("prompt", "session")
    assert trunk == again != branch


def test_pre_tool_use_stops_a_call(hmz):
    script = [{"steps": [{"shell": "touch allowed"}, {"shell": "touch forbidden", "expect": "refused"}, {"say": "ok"}]}]
    *heard, answer = hmz.run(script, "hooks:pre_tool_use", "qwen").saw
    # On the real qwen, the flow also hears of what hmz sees Node do.
    assert [call["blocked"] for call in heard if call["tool"] == "run_shell_command"] == [False, True]
    assert answer == "ok"
    assert [path.name for path in hmz.work.iterdir() if path.is_file()] == ["allowed"]


def test_a_flows_own_tool_is_in_the_trace(hmz):
    call = {"tool": {"server": "humanize", "name": "remember", "input": {"text": "milk"}}}
    script = [{"steps": [call, {"say": {"template": "Kept as {output}."}}]}]
    called, answer = hmz.run(script, "hooks:tools", "qwen").saw
    assert called == {"remembered": "milk"} and answer.endswith("note 1.")
    trace = json.dumps(hmz.call([*hmz.wrapper(script), clients.python(), "-c", TRACE]).done.stdout)
    assert "milk" in trace and "Kept as" in trace


def test_a_cost_budget_counts_cached_tokens_as_input(hmz):
    script = [{"reply": "ok", "usage": {"input": 20_000, "output": 3_000, "cache_read": 10_000}, "times": "always"}]
    run = hmz.run(script, "turns:spend", "qwen", params="budget.cost=0.06")
    assert [spent["cost"] for spent in run.saw] == pytest.approx([0.045, 0.09])
    assert "hmz exec: stopped" in run.done.stderr


def test_failures_and_answers_out_of_shape(hmz):
    errors = {"auth": "HarnessRefused", "model_not_found": "ModelUnavailable"}
    script = [{"when": {"prompt": kind}, "steps": [{"fail": kind}]} for kind in errors]
    script += [{"reply": "It looks fine to me."}, {"reply": {"good": True, "notes": "fine"}}]
    run = hmz.run(script, "turns", "qwen", "\n".join([*errors, "one", "two"]), params="shaped=true")
    assert run.saw == [*errors.values(), "OutputSchemaError", {"good": True, "notes": "fine"}]


@pytest.mark.parametrize("flow", ["permission", "ask", "subagents", "steer", "goal"])
def test_a_flow_that_needs_more_is_refused(hmz, flow):
    run = hmz.run([{"reply": "never"}], f"hooks:{flow}", "qwen", options=(), status=2)
    assert "which qwen does not support" in run.done.stderr
    assert run.events("start") == []
