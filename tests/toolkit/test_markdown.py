import pytest

from emulators.toolkit import markdown


@pytest.mark.parametrize(
    ("front", "fields"),
    [
        ("", {}),
        ("name: 'a: b'\nhidden: true\nword: \"true\"", {"name": "a: b", "hidden": True, "word": "true"}),
        ("# a note\ndescription: Use when: asked", {"description": "Use when: asked"}),
        ("description: >-\n  One: two\n\n  three\nname: a", {"description": "One: two three", "name": "a"}),
        ("description:\n  one\n  two", {"description": "one two"}),
        ("tools:\n  - Read\n  - 'Grep'\nmore:\n- a", {"tools": ["Read", "Grep"], "more": ["a"]}),
        ('rules:\n  bash:\n    "git *": ask\n  edit: deny', {"rules": {"bash": {"git *": "ask"}, "edit": "deny"}}),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_front_matter(front, fields, ending):
    assert markdown.split(f"---\n{front}\n---\n\nBody\n---\n".replace("\n", ending)) == (fields, "Body\n---")


@pytest.mark.parametrize("text", ["name: a\n---\nBody\n", "---\nname: a\n"])
def test_without_front_matter_all_is_body(text):
    assert markdown.split(text) == ({}, text)


def test_any_depth_is_read():
    assert "a" in markdown.split("---\n" + "".join(f"{' ' * depth}a:\n" for depth in range(2000)) + "---\n")[0]
