import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulators.toolkit.flags import MANY, OPTIONAL, SWITCH, VALUE, BadFlag, parse

seeded = settings(derandomize=True, database=None, deadline=None)
TABLE = {"--print -p": SWITCH, "--all -a": SWITCH, "--model -m": VALUE, "--resume -r": OPTIONAL, "--tools": MANY}


@pytest.mark.parametrize(
    ("argv", "flags", "words"),
    [
        (["-p", "hi"], {"--print": []}, ["hi"]),
        (["--model=", "--model", "--odd"], {"--model": ["", "--odd"]}, []),
        (["-pam", "x", "-my", "-m=z"], {"--print": [], "--all": [], "--model": ["x", "y", "z"]}, []),
        (["--tools", "a", "b", "-p", "c"], {"--tools": ["a", "b"], "--print": []}, ["c"]),
        (["--tools=a", "b"], {"--tools": ["a"]}, ["b"]),
        (["-r", "-p", "-r", "id"], {"--resume": ["id"], "--print": []}, []),
        (["-", "--", "-p"], {}, ["-", "-p"]),
    ],
)
def test_reads(argv, flags, words):
    found = parse(argv, TABLE)
    assert (found.flags, found.words) == (flags, words)


@pytest.mark.parametrize(
    ("argv", "style", "problem", "word"),
    [
        (["--nope"], {}, "unknown", "--nope"),
        (["--model"], {}, "missing", "--model"),
        (["--print=1"], {}, "unwanted", "--print=1"),
        (["--model=x"], {"equals": False}, "unknown", "--model=x"),
        (["-pa"], {"clusters": False}, "unknown", "-pa"),
        (["-p-"], {}, "unknown", "-p-"),
        (["-m", "-p"], {"dashed_values": False}, "missing", "-m"),
    ],
)
def test_refuses(argv, style, problem, word):
    with pytest.raises(BadFlag) as bad:
        parse(argv, TABLE, **style)
    assert (bad.value.problem, bad.value.word) == (problem, word)


def test_only_a_first_word_is_a_subcommand():
    assert parse(["-p", "exec", "--nope"], TABLE, commands=["exec"]).rest == ["exec", "--nope"]
    assert parse(["say", "exec"], TABLE, commands=["exec"]).words == ["say", "exec"]


@seeded
@given(st.lists(st.tuples(st.text(), st.booleans())), st.lists(st.text()))
def test_values_and_words_come_back_as_given(models, words):
    argv = [part for model, joined in models for part in ([f"--model={model}"] if joined else ["--model", model])]
    found = parse([*argv, "--", *words], TABLE)
    assert found.all("--model") == [model for model, _ in models]
    assert found.words == words


@seeded
@given(st.lists(st.sampled_from(" ".join(TABLE).split()) | st.text("-=pamr x", max_size=5)))
def test_any_command_line_is_read_or_refused(argv):
    try:
        found = parse(argv, TABLE)
    except BadFlag as bad:
        assert bad.word.startswith("-")
    else:
        assert set(found.words) <= set(argv)
