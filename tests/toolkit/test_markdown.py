import pytest

from emulators.toolkit import markdown


@pytest.mark.parametrize(
    ("front", "fields"),
    [
        ("", {}),
        ("name: 'a: b'\nhidden: true\nword: \"true\"", {"name": "a: b", "hidden": True, "word": "true"}),
        ("# a note\ndescription: Use when: asked", {"description": "Use when: asked"}),
        ("description: >-\n  One: two\n\n  three\nname: a", {"description": "One: two\nthree", "name": "a"}),
        ("description:\n  one\n  two", {"description": "one two"}),
        ("tools:\n  - Read\n  - 'Grep'\nmore:\n- a", {"tools": ["Read", "Grep"], "more": ["a"]}),
        ('rules:\n  bash:\n    "git *": ask\n  edit: deny', {"rules": {"bash": {"git *": "ask"}, "edit": "deny"}}),
        ("mode: primary # main\npermission: {edit: deny}", {"mode": "primary", "permission": {"edit": "deny"}}),
        ("tools: [Read, 'a, b']\nsteps: 3\nheat: 0.5", {"tools": ["Read", "a, b"], "steps": 3, "heat": 0.5}),
        ("a: no\nb: 2026-01-02\nc:\nd: 'it''s'", {"a": "no", "b": "2026-01-02", "c": None, "d": "it's"}),
        ("a: &a {b: c, d: e}\nf: {<<: *a, d: g}", {"a": {"b": "c", "d": "e"}, "f": {"b": "c", "d": "g"}}),
        ("text: |\n  one\n    two", {"text": "one\n  two\n"}),
        ("description: a: b\n  c\ntools: {write: false} # x", {"description": "a: b c", "tools": {"write": False}}),
        ("hint: [file] [line]\nname:\t`a`\nb: {{c}}", {"hint": "[file] [line]", "name": "`a`", "b": "{{c}}"}),
        ("rules:\n\tbash:\n\t\t*: ask\n\tedit: deny", {"rules": {"bash": {"*": "ask"}, "edit": "deny"}}),
        ("paths:\n  - **/*.py\n  - 'b'", {"paths": ["**/*.py", "b"]}),
        ("just words", {}),
        ("a: &a [*a]", {"a": "&a [*a]"}),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_front_matter(front, fields, ending):
    assert markdown.split(f"---\n{front}\n---\n\nBody\n---\n".replace("\n", ending)) == (fields, "Body\n---")


@pytest.mark.parametrize("text", ["name: a\n---\nBody\n", "---\nname: a\n"])
def test_without_front_matter_all_is_body(text):
    assert markdown.split(text) == ({}, text)


def test_any_depth_is_read():
    assert "a" in markdown.split("---\n" + "".join(f"{' ' * depth}a:\n" for depth in range(600)) + "---\n")[0]
