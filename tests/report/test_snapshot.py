"""A snapshot is the same for the same conversations, wherever and in whatever order they took place."""

import os
import resource
import subprocess
import uuid
from contextlib import closing
from datetime import datetime

import pytest

from emulators import emulate
from emulators.report import snapshot
from emulators.report.history import History
from emulators.state.journal import Journal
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
            (folder / "notes.txt").unlink(missing_ok=True)  # some CLIs write an existing file in another way
            volatile = f"{folder}/a.py {agentemu.env['TMPDIR']}/b {uuid.uuid4()} {datetime.now().isoformat()}"
            wire.one_shot(cli, f"{name}: {volatile}", cwd=folder, env=agentemu.env | {"PWD": str(folder)})
        return snapshot.render(str(agentemu.state))


def test_across_runs_folders_and_orders(agentemu_cli, tmp_path):
    first = rendered(agentemu_cli, tmp_path / "one", ["left", "right"])
    assert first == rendered(agentemu_cli, tmp_path / "another one", ["right", "left"])
    assert first != rendered(agentemu_cli, tmp_path / "third", ["left", "wrong"])
    assert "  agent      did left: <cwd>/a.py <tmp>/b <id> <time>\n" in first


def history_of(*events):
    """Each event is a name, a process, a session, and perhaps more fields."""
    history = History()
    for name, pid, session, *more in events:
        history.add(
            {"event": name, "cli": "pi", "pid": pid, "session": session, "cwd": "/", "parent": None, **dict(*more)}
        )
    return history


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
    history = history_of(*events)
    assert (history.live, history.peak) == (live, peak)
    assert sum(not session.closed for session in history.sessions) == live


def test_a_fork_is_named_by_the_number_of_its_origin(agentemu, tmp_path):
    wire.one_shot("pi", "trunk", cwd=tmp_path)
    trunk = agentemu.sessions[0].id
    subprocess.run(["pi", "--fork", trunk, "-p", "branch"], cwd=tmp_path, input=b"", check=True)
    assert agentemu.sessions[1].forked_from == trunk
    assert "pi, session 2, a fork of session 1\n" in snapshot.render(str(agentemu.state))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_snapshot_reads_the_same_however_it_was_saved(encoding, ending, tmp_path):
    state, file = journal(tmp_path, [("a", None, "naïve 日本")]), tmp_path / "snapshot.txt"
    file.write_bytes(snapshot.render(state).replace("\n", ending).encode(encoding))
    assert snapshot.check(state, file, update=False, how="") == []
    file.write_bytes(snapshot.render(state).replace("日本", "x").replace("\n", ending).encode(encoding))
    (problem,) = snapshot.check(state, file, update=False, how="")
    assert "-  user       naïve x\n    +  user       naïve 日本" in problem.message


def journal(folder, sessions):
    """Makes a state of sessions, each an id, an origin and a prompt."""
    with closing(Journal(str(folder / "state"), "pi")) as writer:
        for id, origin, prompt in sessions:
            writer.record({"event": "session", "session": id, "cwd": f"/work/{id}", "parent": None})
            if origin:
                writer.record({"event": "fork", "session": id, "forked_from": origin})
            writer.record({"event": "prompt", "session": id, "prompt": prompt})
    return writer.state


def test_forks_follow_their_origin_in_any_order_of_events(tmp_path):
    sessions = [("c", "b", "a"), ("a", None, "z"), ("b", None, "y"), ("d", "b", "0"), ("e", "d", "z")]
    rows = snapshot.render(journal(tmp_path, sessions)).split("\n\n")
    assert [row.split()[-1] for row in rows] == ["y", "0", "z", "a", "z"]
    assert rows[2].startswith("pi, session 3, a fork of session 2\n")


def test_the_longest_folder_and_id_are_masked(tmp_path):
    short, long = "session-0001", "session-00012"
    text = f"/work/{long}/f /work/{short}. /work/{short}x x{long}{short}"
    rendered = snapshot.render(journal(tmp_path, [(short, None, text), (long, None, "z")]))
    assert "<folder>/f <cwd>. /work/<id>x x<id><id>\n" in rendered


def test_a_long_diff_starts_at_the_right_line_and_is_cut(tmp_path):
    state, file = journal(tmp_path, [(f"s{n}", None, f"prompt {n:04}") for n in range(1000)]), tmp_path / "s.txt"
    file.write_text(snapshot.render(state).replace("prompt 05", "other").replace("prompt 09", "other"))
    (problem,) = snapshot.check(state, file, update=False, how="")
    assert "@@ -1499," in problem.message
    assert problem.message.endswith("more differences after line 1898")


def test_an_update_that_fails_leaves_the_snapshot_and_the_report(tmp_path):
    state = journal(tmp_path, [("a", None, "x" * 5000)])
    for options in (["--update", "--snapshot"], ["--junit"]):
        (tmp_path / "file").write_text("old")
        done = subprocess.run(
            ["agentemu", "verify", "--state", state, *options, tmp_path / "file"],
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        )
        assert (done.returncode, b"file too large" in done.stderr) == (1, True)
        assert (tmp_path / "file").read_text() == "old"
        assert sorted(os.listdir(tmp_path)) == ["file", "state"]
