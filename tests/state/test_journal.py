import json
import stat

import pytest

from emulators.errors import StateError
from emulators.state.journal import Journal, JournalReader


def uses(state):
    with Journal(str(state), "pi") as journal:
        found = journal.tally.uses
    journal.close()
    return found


@pytest.fixture
def state(tmp_path):
    """A state with 500 uses, far enough on to have a checkpoint and a tail."""
    journal = Journal(str(tmp_path / "state"), "pi")
    for _ in range(500):
        journal.record({"event": "prompt", "use": "a"})
    journal.close()
    assert (tmp_path / "state/tally.json").exists()
    return tmp_path / "state"


def test_the_folder_is_private(state):
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [state, *state.iterdir()]} == {0}


@pytest.mark.parametrize(
    "damage",
    [lambda data: data, lambda data: b"", lambda data: data[:-5], lambda data: data.replace(b'"a":', b'"a":1')],
)
def test_counts_survive_a_damaged_checkpoint(state, damage):
    (state / "tally.json").write_bytes(damage((state / "tally.json").read_bytes()))
    assert uses(state) == {"a": 500}


def test_an_emptied_journal_outranks_its_checkpoint(state):
    (state / "journal.jsonl").write_bytes(b"")
    assert uses(state) == {}


def test_a_torn_line_is_not_counted_and_is_cut(state):
    with (state / "journal.jsonl").open("ab") as file:
        file.write(b'{"event":"prompt","cli":"pi","pid":1,"time":1,"use":"a"')
    assert len(list(JournalReader(str(state)).events())) == 500
    Journal(str(state), "pi").record({"event": "prompt", "use": "b"})
    assert uses(state) == {"a": 500, "b": 1}
    assert len([json.loads(line) for line in (state / "journal.jsonl").read_text().splitlines()]) == 501


def test_a_line_that_is_no_event_is_named(state):
    with (state / "journal.jsonl").open("a") as file:
        file.write("notes\n")
    with pytest.raises(StateError, match=r"journal\.jsonl:501: "):
        list(JournalReader(str(state)).events())
