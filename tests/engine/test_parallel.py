"""Several calls in one model message."""

from emulators.report import snapshot
from tests import wire

#: Each ends only once the other has begun.
MEETING = [
    {"shell": "touch a; for i in $(seq 200); do test -e b && break; sleep 0.05; done; cat b; echo first; exit 3"},
    {"shell": "echo met > b; echo second"},
]


def test_each_call_gets_its_own_outcome_and_the_first_branch_is_taken(agentemu, agentemu_every_cli):
    agentemu.workspace({"one.txt": "one"}, git=False)
    calls = [
        {"shell": "echo two"},
        {"shell": "exit 3", "if_failed": [{"say": "first branch"}]},
        {"shell": "exit 4", "if_failed": [{"say": "second branch"}]},
        {"shell": {"template": "echo {prompt}"}, "expect": "ok"},
    ]
    agentemu.script({"turns": [{"steps": [{"parallel": calls}, {"say": "no branch"}]}]})
    wire.one_shot(agentemu_every_cli, "four")
    (session,) = agentemu.sessions
    by_part = {event["part"]: event for event in session.events if event["event"] == "result"}
    assert [by_part[part]["failed"] for part in range(4)] == [False, True, True, False]
    assert "two" in by_part[0]["output"] and "four" in by_part[3]["output"]
    assert session.replies == ["first branch"] and agentemu.warnings == []


def test_calls_that_run_at_once_are_in_the_scripts_order_in_a_snapshot(agentemu):
    agentemu.workspace({}, git=False)
    agentemu.script({"turns": [{"steps": [{"parallel": [MEETING[0] | {"expect": "failed"}, MEETING[1]]}]}]})
    wire.one_shot("pi")
    first, second = agentemu.tools
    assert (first.output.split()[:2], first.failed) == (["met", "first"], True)
    assert (second.output.strip(), second.failed) == ("second", False)
    labels = [row.split()[0] for row in snapshot.render(str(agentemu.state)).splitlines() if row.strip()]
    assert labels[-3:] == ["tool", "failed", "tool"]
