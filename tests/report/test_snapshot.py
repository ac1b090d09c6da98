"""A snapshot is the same for the same conversations, wherever and in whatever order they took place."""

import subprocess
import uuid
from datetime import datetime

import pytest

from emulators import emulate
from emulators.report import snapshot
from emulators.report.history import History
from tests import wire

STEPS = [
    {"write": {"path": "notes.txt", "content": "a note"}},
    {"shell": "echo $$; exit 1"},
    {"subagent": {"name": "general-purpose", "task": "look", "steps": [{"say": "seen"}]}},
    {"say": {"template": "did {prompt}"}},
]


def rendered(cli, folder, names):
    folder.mkdir()
    with emulate({"turns": [{"steps": STEPS}] * 2}) as agentemu:
        for name in names:
            volatile = f"{folder}/a.py {agentemu.env['TMPDIR']}/b {uuid.uuid4()} {datetime.now().isoformat()}"
            wire.one_shot(cli, f"{name}: {volatile}", cwd=folder, env=agentemu.env | {"PWD": str(folder)})
        return snapshot.render(str(agentemu.state))


def test_across_runs_folders_and_orders(agentemu_cli, tmp_path):
    first = rendered(agentemu_cli, tmp_path / "one", ["left", "right"])
    assert first == rendered(agentemu_cli, tmp_path / "another one", ["right", "left"])
    assert first != rendered(agentemu_cli, tmp_path / "third", ["left", "wrong"])
    assert "  agent      did left: <cwd>/a.py <tmp>/b <id> <time>\n" in first


def history(*events):
    """Each event is a name, a process, a session, and perhaps more fields."""
    told = History()
    for name, pid, session, *more in events:
        told.add({"event": name, "cli": "pi", "pid": pid, "session": session, **dict(*more)})
    return told


@pytest.mark.parametrize(
    ("events", "live", "peak"),
    [
        ([("session", 1, "a"), ("session", 1, "b"), ("close", 1, "a")], 1, 2),
        ([("session", 1, "a"), ("exit", 1, None), ("session", 2, "a")], 1, 1),
        ([("session", 1, "a"), ("session", 2, "a"), ("exit", 1, None)], 1, 1),
        ([("session", 1, "a"), ("session", 1, "b", {"parent": "a"}), ("exit", 1, None)], 0, 1),
    ],
    ids=["closed", "resumed", "overlapping processes", "a subagent"],
)
def test_open_sessions_are_counted(events, live, peak):
    told = history(*events)
    assert (told.live, told.peak) == (live, peak)
    assert sum(not session.closed for session in told.sessions) == live


def test_a_fork_is_named_by_the_number_of_its_origin(agentemu, tmp_path):
    wire.one_shot("pi", "trunk", cwd=tmp_path)
    trunk = agentemu.sessions[0].id
    subprocess.run(["pi", "--fork", trunk, "-p", "branch"], cwd=tmp_path, input=b"", check=True)
    assert agentemu.sessions[1].forked_from == trunk
    assert "pi, session 2, a fork of session 1\n" in snapshot.render(str(agentemu.state))
