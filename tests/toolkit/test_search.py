import subprocess

import pytest

from emulators.toolkit import search


@pytest.mark.parametrize(
    ("glob", "fitting", "other"),
    [
        ("*.py", "src/a.py", "src/a.pyc"),
        ("src/*.py", "src/a.py", "src/deep/a.py"),
        ("./*.py", "a.py", "src/a.py"),
        ("src/**/a.py", "src/a.py", "lib/src/a.py"),
        ("*.{ts,tsx}", "a.tsx", "a.js"),
        ("{src/**,docs}/?.md", "src/x/a.md", "lib/a.md"),
        ("a,b", "a,b", "a"),
        ("[!a-c].py", "d.py", "b.py"),
        ("a[!x]b", "a.b", "a/b"),
        (r"\[id\].ts", "[id].ts", "i.ts"),
        ("a[", "a[", "a"),
        ("{a", "{a", "a"),
    ],
)
def test_globs(glob, fitting, other):
    assert search.fits(fitting, glob)
    assert not search.fits(other, glob)


def test_a_broken_glob_fits_nothing():
    assert not search.fits("a", "[z-a]")


@pytest.mark.parametrize("pattern", ["(", "a{99999999999999999999}", "(" * 5000], ids=["open", "huge", "deep"])
def test_a_broken_pattern_is_one_error(pattern):
    with pytest.raises(search.BadPattern, match="regex parse error"):
        search.compiled(pattern)


def test_grep_and_glob(tmp_path):
    (tmp_path / "a").write_text("x\nneedle\n")
    paths = [str(tmp_path / name) for name in "ab"]
    assert search.grep(search.compiled("^ne+dle$"), paths) == {paths[0]: [2]}
    assert search.fitting(["a.py", "b.js", "c/d.py"], "*.py") == ["a.py", "c/d.py"]


def test_a_slow_grep_or_glob_times_out(tmp_path, monkeypatch):
    monkeypatch.setattr("emulators.runtime.timelimit.SECONDS", 1)
    (tmp_path / "a").write_text("a" * 100 + "!")
    with pytest.raises(search.BadPattern, match="ran for 1 s"):
        search.grep(search.compiled("(a+)+$"), [str(tmp_path / "a")])
    with pytest.raises(search.BadPattern, match="ran for 1 s"):
        search.fitting(["a" * 200], "*a" * 20 + "b")


def test_only_text_is_searched(tmp_path):
    (tmp_path / "text").write_text("a\n")
    (tmp_path / "binary").write_text("a\0")
    assert [search.searchable(str(tmp_path / name)) for name in ("text", "binary", "missing", "")] == [
        "a\n",
        "",
        "",
        "",
    ]


@pytest.mark.parametrize(
    ("command", "tool"),
    [
        ("claude -p go --tools Grep", "Grep"),
        ("pi -p --tools grep go", "grep"),
        ("opencode run go", "grep"),
        ("qwen -p go", "grep_search"),
    ],
)
def test_a_pattern_that_is_not_translated_fails_the_call_with_a_notice(agentemu, command, tool):
    step = {"tool": {"name": tool, "input": {"pattern": r"\p{Greek}"}}, "expect": "failed"}
    agentemu.script({"turns": [{"steps": [step]}]})
    subprocess.run(command.split(), stdin=subprocess.DEVNULL, capture_output=True, check=True)
    notices = [event["what"] for event in agentemu.events if event["event"] == "unemulated"]
    assert r"this use of `\p{Greek}` in a search pattern" in notices
