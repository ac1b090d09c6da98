"""The tools that the scenarios cannot compare: the real `grep` and `find` need programs that may be absent."""

from pathlib import Path

import pytest

from tests.dialects.pi.driving import events, of_type, pi, results

TREE = {
    ".gitignore": "build/\n*.log\n!kept.log\n",
    "a.py": "one\nTwo\nthree\ntwo.\n",
    "src/b.py": "two\n",
    "src/c.txt": "x" * 600,
    "build/d.py": "two\n",
    "e.log": "two\n",
    "kept.log": "",
}


def call(agentemu, name, given):
    agentemu.script({"turns": [{"steps": [{"tool": {"name": name, "input": given}}]}]})
    return events("--tools", name, "go")


@pytest.mark.parametrize(
    ("name", "given", "text"),
    [
        ("find", {"pattern": "*.py"}, "a.py\nsrc/b.py"),
        ("find", {"pattern": "src/**/*.{py,txt}"}, "src/b.py\nsrc/c.txt"),
        ("find", {"pattern": "*.log"}, "kept.log"),
        ("find", {"pattern": "*.py", "path": "src"}, "b.py"),
        ("find", {"pattern": "./src/b.*"}, "src/b.py"),
        ("find", {"pattern": "A.py"}, "No files found matching pattern"),
        ("find", {"pattern": "*.rs"}, "No files found matching pattern"),
        ("grep", {"pattern": "^two"}, "a.py:4: two.\nsrc/b.py:1: two"),
        ("grep", {"pattern": "two", "glob": "*.log"}, "e.log:1: two"),
        ("grep", {"pattern": "^[[:upper:]]"}, "a.py:2: Two"),
        ("grep", {"pattern": "two", "ignoreCase": True, "glob": "a.*"}, "a.py:2: Two\na.py:4: two."),
        ("grep", {"pattern": "o.", "literal": True, "context": 1}, "a.py-3- three\na.py:4: two."),
        ("grep", {"pattern": "two", "path": "src/b.py"}, "b.py:1: two"),
        ("grep", {"pattern": "absent"}, "No matches found"),
        (
            "grep",
            {"pattern": "two", "limit": 1},
            "a.py:4: two.\n\n[1 matches limit reached. Use limit=2 for more, or refine pattern]",
        ),
    ],
)
def test_searches(agentemu, name, given, text):
    Path(".git").mkdir(exist_ok=True)
    for path, content in TREE.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(content)
    assert results(call(agentemu, name, given)) == [(text, False)]


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("read", {"path": "a\0b"}),
        ("read", {"path": "a.txt", "offset": 1e308}),
        ("write", {"path": "x" * 5000, "content": ""}),
        ("edit", {"path": "a.txt", "edits": []}),
        ("edit", {"path": "a.txt", "edits": [{"oldText": "", "newText": "b"}]}),
        ("edit", {"path": "a.txt", "edits": [{"oldText": "ab", "newText": ""}, {"oldText": "bc", "newText": ""}]}),
        ("edit", {"path": "a.txt", "edits": None}),
        ("bash", {"command": "echo \0"}),
        ("bash", {"command": "true", "timeout": -1}),
        ("grep", {"pattern": "("}),
        ("find", {"pattern": "*", "path": "a.txt"}),
        ("ls", {"path": "a\0b"}),
    ],
)
def test_a_bad_call_is_the_tools_error(agentemu, name, given):
    Path("a.txt").write_text("abc")
    assert [failed for _, failed in results(call(agentemu, name, given))] == [True]
    assert Path("a.txt").read_text() == "abc"


def test_an_image_is_read_as_one(agentemu):
    Path("dot.png").write_bytes(b"\x89PNG\r\n\x1a\n\0")
    content = of_type(call(agentemu, "read", {"path": "dot.png"}), "tool_execution_end")[0]["result"]["content"]
    assert content[1] == {"type": "image", "data": "iVBORw0KGgoA", "mimeType": "image/png"}


def test_an_exported_page_shows_text_as_text(agentemu):
    pi("-p", "--session", "talk.jsonl", "<script>alert(1)</script>")
    assert pi("--export", "talk.jsonl", "talk.html").stdout == b"Exported to: talk.html\n"
    assert "<pre>&lt;script&gt;alert(1)&lt;/script&gt;</pre>" in Path("talk.html").read_text()


def test_a_search_that_would_not_end_is_the_tools_error(agentemu):
    Path("a.txt").write_text("a" * 100)
    ((text, failed),) = results(call(agentemu, "grep", {"pattern": "(a+)+b"}))
    assert failed
    assert "simplify its pattern" in text
