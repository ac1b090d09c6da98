"""How a command line is split for the rules. The values are those of tree-sitter-bash 0.25, which opencode uses."""

import pytest

from emulators.dialects.opencode.tools.syntax import scan

SPLIT = {
    "a > f && b > f": ["a > f", "b"],
    "! a 2>&1; (b) > f": ["a", "b"],
    "export A=$(a); A=1 b <<< c": ["a", "A=1 b <<< c"],
    "for i in $(a); do [ -f b ] || c; done # d": ["a", "c"],
    "f() { a `b`; }; f": ["a `b`", "b", "f"],
    "cat <<E | b > f\n$(c)\nE\nd": ["cat <<E | b > f\n$(c)\nE", "b > f", "c", "d"],
    "a \"$(cat <<'E'\nit's $(b)\nE\n)\"": ["a \"$(cat <<'E'\nit's $(b)\nE\n)\"", "cat <<'E'\nit's $(b)\nE"],
    "a | b\nc": ["a", "b", "c"],
}
UNSURE = ["a | b | c\nd && e", "a\n\\b", "! export A", "a 'b", "a &&", "if a; then b", "A=1 2>&1", "((a))", "$(" * 5000]


@pytest.mark.parametrize(("line", "texts"), SPLIT.items())
def test_the_commands_of_a_line(line, texts):
    commands, sure = scan(line)
    assert ([command.text for command in commands], sure) == (texts, True)


@pytest.mark.parametrize("line", UNSURE, ids=range(len(UNSURE)))
def test_what_opencode_may_read_otherwise(line):
    assert not scan(line)[1]
