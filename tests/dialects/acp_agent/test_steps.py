"""Plans, skills, parallel calls, stop reasons and `when.context`."""

import pytest

from tests.dialects.acp_agent.driving import requests, select, statuses, updates


def prompted(client, *blocks):
    """The frames of a turn, with the response last."""
    client.call("session/prompt", {"sessionId": client.session, "prompt": [{"type": "text", "text": "go"}, *blocks]})
    return client.until(client.ends_turn)


def said(frames):
    return "".join(update["content"]["text"] for update in updates(frames, "agent_message_chunk"))


def test_a_plan_is_an_update_of_its_own_and_is_replayed(play, start):
    client = play({"plan": [{"text": "one", "status": "completed"}, {"text": "two"}]}, {"compact": "So far."})
    entries = [
        {"content": "one", "priority": "medium", "status": "completed"},
        {"content": "two", "priority": "medium", "status": "pending"},
    ]
    frames = prompted(client)
    assert (updates(frames), requests(frames)) == ([{"sessionUpdate": "plan", "entries": entries}], [])
    assert updates(start().initialize().reopen(client.session), "plan") == updates(frames)


def test_parallel_calls_run_at_once_and_one_answer_may_cover_them_all(play):
    meet = "touch {}; until [ -e {} ]; do sleep 0.01; done"
    client = play({"parallel": [{"shell": meet.format("a", "b")}, {"shell": meet.format("b", "a")}]})
    client.answers["session/request_permission"] = select("allow_always")
    frames = prompted(client)
    assert [update["sessionUpdate"] for update in updates(frames)[:2]] == ["tool_call"] * 2
    assert (len(requests(frames)), statuses(frames)) == (1, ["completed"] * 2)


def test_parallel_edits_of_one_file_are_all_made(play, tmp_path):
    edits = [{"edit": {"path": "a", "old": old, "new": new}} for old, new in ("12", "23")]
    prompted(play({"parallel": [{"write": {"path": "a", "content": "1"}}, *edits]}))
    assert (tmp_path / "a").read_text() == "3"


def test_a_cancel_ends_every_parallel_call(play):
    client = play({"parallel": [{"shell": "sleep 600"}, {"shell": "sleep 601"}]})
    client.call("session/prompt", {"sessionId": client.session, "prompt": []})
    client.until(lambda frame: statuses([frame]) == ["in_progress"])
    client.cancel()
    frames = client.until(client.ends_turn)
    assert (statuses(frames), frames[-1]["result"]["stopReason"]) == (["failed"] * 2, "cancelled")


def test_a_background_call_is_not_made(play, tmp_path):
    frames = prompted(play({"shell": "touch a", "background": True, "if_refused": [{"say": "no way"}]}))
    assert (said(frames), (tmp_path / "a").exists()) == ("no way", False)


@pytest.mark.parametrize("kind", ["max_tokens", "refusal"])
def test_a_failure_that_has_a_stop_reason_is_no_error(play, kind):
    frames = prompted(play({"say": "So far"}, {"fail": kind}))
    assert (said(frames), frames[-1]["result"]["stopReason"]) == ("So far", kind)


def test_a_usage_limit_says_when_it_ends(play):
    error = prompted(play({"fail": {"kind": "usage_limit", "message": "Used up.", "resets_in": 60}}))[-1]["error"]
    assert error == {"code": -32603, "message": "Used up.", "data": {"kind": "usage_limit", "resetsIn": 60}}


def test_the_context_has_instructions_resources_and_skills_also_after_a_load(agentemu, start, tmp_path):
    skill = tmp_path / ".agents/skills/tidy/SKILL.md"
    skill.parent.mkdir(parents=True)
    for path, text in ((skill, "sort"), (tmp_path / "AGENTS.md", "rules"), (tmp_path / "né w.txt", "linked")):
        path.write_text(text)
    turns = [{"when": {"context": text}, "reply": text} for text in ("go", "embedded", "linked", "sort")]
    turns[0]["optional"] = True
    skills = [{"skill": "tidy", "expect": "ok"}, {"skill": "none", "expect": "failed"}]
    agentemu.script({"turns": [*turns, {"when": {"context": "rules"}, "steps": skills}]})
    client = start().initialize().new()
    assert statuses(prompted(client)) == ["completed", "failed"]
    embedded = {"type": "resource", "resource": {"uri": "note:1", "text": "embedded"}}
    link = {"type": "resource_link", "name": "new", "uri": (tmp_path / "né w.txt").as_uri()}
    assert said(prompted(client, embedded, link)) == "embedded"
    later = start().initialize()
    later.reopen(client.session)
    assert [said(prompted(later)) for _ in range(2)] == ["linked", "sort"]
