import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulators.toolkit import shell


@pytest.mark.parametrize(
    ("text", "commands", "plain"),
    [
        ("ls -l | wc -l && echo 'a && b'; true", ["ls,-l", "wc,-l", "echo,a && b", "true"], True),
        ('echo "a\\"b" c\\ d # rm x', ['echo,a"b,c d'], True),
        ("A=1 make \\\n all\nls", ["make,all", "ls"], True),
        ('echo "$(rm x)" `id`', ["echo,$(rm x),`id`", "rm,x", "id"], False),
        ("(cd a; make) &", ["cd,a", "make"], False),
        ("for f in *; do rm $f; done", ["rm,$f"], False),
        ("if true; then git push; fi", ["true", "git,push"], False),
        ("cat <<'E' > f\nrm $(x)\nE\nls", ["cat", "ls"], True),
        ("cat <<E\nsee $(id)\nE", ["cat", "id"], False),
        ("diff <(ls a) b", ["diff,<(ls a),b", "ls,a"], False),
        ("echo $((1 + 2))", ["echo,$((1 + 2))"], False),
    ],
)
def test_every_command_is_found(text, commands, plain):
    line = shell.parse(text)
    assert [",".join(simple.words) for simple in line.commands] == commands
    assert (line.plain, line.broken) == (plain, False)


def test_redirects_name_the_files_that_they_touch():
    (simple,) = shell.parse("sort <in >'o t' 2>&1 2>/dev/null &>>log").commands
    assert (simple.words, simple.reads, simple.writes) == (["sort"], ["in"], ["o t", "log"])


@pytest.mark.parametrize("text", ["echo 'a", 'echo "a', "echo $(ls", "(" * 5000])
def test_what_is_left_open_is_broken(text):
    assert shell.parse(text).broken


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(), max_size=5), st.text("a <>&|;()'\"\\$`#\n2=E"))
def test_quoted_words_come_back_and_any_tail_is_read(words, tail):
    assert shell.parse(f"{shlex.join(['echo', *words])} ; {tail}").commands[0].words == ["echo", *words]
