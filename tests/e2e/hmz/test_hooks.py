"""All the ways in which a flow reaches into a turn."""

import subprocess

import pytest

from tests import clients
from tests.e2e.hmz.harness import LOST_THREAD

WITH_PERMISSION_HOOKS = ["claude", "codex"]
STEERABLE = ["claude", "codex", "pi"]


@pytest.mark.parametrize("cli", WITH_PERMISSION_HOOKS)
def test_a_permission_hook_refuses_a_force_push(hmz, cli):
    def git(*argv):
        return subprocess.run([*clients.GIT, *argv], cwd=hmz.work, check=True, capture_output=True, text=True).stdout

    git("init", "-q")
    git("init", "-q", "--bare", "remote.git")
    git("commit", "-q", "--allow-empty", "-m", "First")
    force = {"shell": "git push --force remote.git HEAD:refs/heads/forced", "if_refused": [{"say": "Left it alone."}]}
    script = [{"steps": [{"shell": "git push remote.git HEAD:refs/heads/plain"}, force, {"say": "Forced."}]}]
    if cli == "codex":  # it has no way to take a reason with the refusal, so hmz steers it
        script.append({"when": {"prompt": "was refused: no force pushes"}, "reply": "Left it alone."})
    run = hmz.run(script, "hooks:permission", cli)
    assert run.saw == ["refused", "Left it alone."]
    assert run.field("tool", "allowed") == [True, False]
    assert git("-C", "remote.git", "branch", "--format=%(refname:short)") == "plain\n"


@pytest.mark.parametrize("cli", ["pi", "opencode"])
def test_a_flow_with_a_permission_hook_is_refused(hmz, cli):
    run = hmz.run([{"reply": "never"}], "hooks:permission", cli, options=(), status=2)
    assert f"needs PermissionRequestHookAgentMixin, which {cli} does not support" in run.done.stderr
    assert run.events("start") == []


def test_pre_tool_use_hears_every_call_but_stops_only_claude(hmz, cli):
    script = [{"steps": [{"shell": "touch allowed"}, {"shell": "touch forbidden"}, {"say": "done"}]}]
    *heard, answer = hmz.run(script, "hooks:pre_tool_use", cli).saw
    assert [call["blocked"] for call in heard if call["tool"].lower() == "bash"] == [False, True]
    assert answer == "done"
    assert (hmz.work / "allowed").exists()
    assert (hmz.work / "forbidden").exists() == (cli != "claude")


def test_prompt_submit_blocks_one_prompt_and_adds_to_another(hmz, cli):
    run = hmz.run([{"when": {"prompt": "Be brief."}, "reply": "Hi."}], "hooks:prompt_submit", cli, "say hello")
    assert run.saw == ["blocked", "Hi."]
    (prompt,) = run.field("prompt", "prompt")
    assert "say hello" in prompt


def test_a_stop_hook_keeps_the_agent_going(hmz, cli):
    script = [{"reply": "Done."}, {"when": {"prompt": "Run the tests first.", "turn": 2}, "reply": "Tested."}]
    assert hmz.run(script, "hooks:stop", cli).saw == [{"stopping": "Done."}, {"stopping": "Tested."}, "Tested."]


@pytest.mark.parametrize("cli", STEERABLE)
def test_ask_user(hmz, cli):
    question = {"question": "Tabs or spaces?", "options": ["tabs", "spaces"]}
    ask = {"ask": question, "if_answer": {"spaces": [{"say": "Spaces, then."}]}, "if_refused": [{"say": "No way to."}]}
    run = hmz.run([{"steps": [ask, {"say": "Tabs, then."}]}], "hooks:ask", cli)
    # pi has no tool to ask with: only its extensions put questions.
    assert run.saw == (["No way to."] if cli == "pi" else [question, "Spaces, then."])


@pytest.mark.parametrize(("cli", "times"), [("claude", 1), ("codex", 2)])  # codex's are a spawn and a wait
def test_subagent_hooks(hmz, cli, times):
    scout = {"name": "general-purpose", "task": "look around", "steps": [{"shell": "touch seen"}, {"say": "Seen."}]}
    run = hmz.run([{"steps": [{"subagent": scout}, {"say": "Delegated."}]}], "hooks:subagents", cli)
    assert run.saw == [*["started", "stopped"] * times, "Delegated."]
    assert (hmz.work / "seen").exists()


def test_a_flows_own_tool(hmz, cli):
    call = {"tool": {"server": "humanize", "name": "remember", "input": {"text": "milk"}}}
    run = hmz.run([{"steps": [call, {"say": {"template": "Kept as {output}."}}]}], "hooks:tools", cli)
    called, answer = run.saw
    assert called == {"remembered": "milk"}
    assert answer.endswith("note 1.")


@pytest.mark.parametrize("cli", STEERABLE)
@pytest.mark.parametrize(("queued", "silence"), [("true", {"wait": "steer"}), ("false", {"sleep": 600})])
def test_steering(hmz, cli, queued, silence):
    if (cli, queued) == ("codex", "false"):
        hmz.emulators_only(LOST_THREAD)
    script = [
        {"steps": [{"shell": "touch working"}, silence, {"say": "Used spaces."}]},
        {"when": {"prompt": "use tabs"}, "reply": "Used tabs."},
    ]
    run = hmz.run(script, "hooks:steer", cli, params=f"queued={queued}")
    assert run.saw == ["Used tabs."]
    assert len(set(run.field("prompt", "session"))) == 1
    assert run.field("steer", "text") == (["use tabs"] if queued == "true" else [])


@pytest.mark.parametrize("cli", WITH_PERMISSION_HOOKS)
def test_a_goal(hmz, cli):
    script = [{"when": {"prompt": "a green build"}, "steps": [{"shell": "touch green"}, {"say": "It is green."}]}]
    if cli == "codex":  # it goes on until the agent says that the goal is met
        met = {"tool": {"name": "update_goal", "input": {"status": "complete"}}}
        script = [{"reply": "Not yet."}, script[0] | {"steps": [met, *script[0]["steps"]]}]
    run = hmz.run(script, "hooks:goal", cli, "a green build")
    assert run.saw == ["It is green."]
    assert (hmz.work / "green").exists()
