"""A value that is put into a command is never run, and one that is put into a path stays in its folder."""

import os
import shutil
import subprocess

import pytest

from emulators.engine import path_values, shell_values
from emulators.errors import ScriptError
from emulators.script.plan import filled
from tests import clients, wire

SHELLS = [shell for shell in ("bash", "dash", "zsh") if shutil.which(shell)]
#: Each makes the file M if it is evaluated in some way.
VALUES = [
    "x[$(touch M)]",
    "path[$(touch M)]",
    "-vx[$(touch M)]",
    "touch M",
    "$(touch M) `touch M`'; touch M; '\"\ntouch M\\",
    "*(e:touch M:)",
    "--output=M",
]
#: In these, @ is the placeholder.
SAFE = [
    "echo @",
    "echo a@b @ > out 2>&1; cat out | wc -c # it's done",
    "printf '%s: %s\\n' @ \"$HOME\" >> out",
    "grep -rc -- @ . || echo none",
    "cat <<< @ | tr a-z A-Z | sort -u",
    "mkdir -p ./@ && (cd ./@ && touch a)",
    'x=@; echo "$x" ${x} $x',
    'x=$(printf %s @); printf %s "$x" "$(date +%F)"',
    "if [ @ = yes ]; then echo a; elif test -f @; then echo b; fi",
    "[[ -n @ ]] && { echo a; }",
    "set -eu\ngit add -A && \\\n git commit -q --allow-empty -m @",
    "git log --oneline -- @",
    "echo : > t.sh; sh t.sh @ && echo @ | bash ./t.sh @",
    "python3 -c 'import sys' @; uname -a",
    "scripts/t.sh @ || /none/t.sh @ || sh /none/t.sh @",
    "echo a > ./@.txt && ls @ &> /dev/null",
]
UNSAFE = [
    *("[[ @ -gt 3 ]]", "[[ 1 == 1 && @ -eq 3 ]]", "[[ -v @ ]]", "test -v @", "[ -v @ ]", "test @ @", "[ $e -v @ ]"),
    *("a[@]=1", "a=([@]=1)", "let @", "declare @=1", "declare -i x=@", "f() { local @=1; }; f", "export @", "unset @"),
    *("typeset @", "read @ <<< a", "printf -v @ a", "printf @ a", "printf %d @", "printf '%*s' @ a", "exit @"),
    *("printf \\%\\d @", 'printf "%\\\nd" @', "printf '%s'\"%d\" @", "printf > out -v @ a", "printf '<' %d; wait -p @"),
    *("x=@; echo $((x))", "x=@; echo $[x]", "x=@; ((x))", "x=@; echo ${HOME:x}", "x=@; echo ${!x}", "x=@; $x"),
    *("x=@; echo $HOME[x]", 'x=@; echo "$HOME[x]"', 'x=@; printf "$x" a', "x=@; [ $x ]", "x=@; echo $HOME:F:x:h"),
    *("RANDOM=@", "PS4=@; set -x; :", "BASH_ENV=@ bash -c :", "path=@; ls", "x=1 @", "echo @; echo $((_))"),
    *("@", "! @", "> out @", "$(echo @)", "if @; then :; fi", "echo a | @", "echo $(eval @)", 'x=@; echo "$(eval $x)"'),
    *("eval @", "trap @ EXIT", "sh -c @", "env @", "env -S @", "command eval @", "echo @ | xargs env", "echo @ | sh"),
    *("echo @ > f; . ./f", "echo @ > >(sh)", "echo a >& @", "echo() { eval $1; }; echo @", "alias echo=eval\necho @"),
    *("echo *(e:@:)", "echo a\\ #; eval @", "echo a#; eval @", "echo '#'; eval @", "for x in @; do let x; done"),
    *("git log @", "git log -m @", "git commit -F -m @", "git commit @", "sort @", "find . @", "sed @", "awk @"),
    *("git log -S -- @", "git commit --author -m @", "{echo,eval} @", "ech? @", "python3 -c @", "unknown @"),
    *("echo @ > f; sh < f", "echo @ | (true; sh)", "echo @ | echo $(sh)", "sh <<< @", "bash -x -c @", "x=@; let x"),
    *("/bin/sh -c @", "/usr/bin/env @", "printf 12>f @ a", "git log &>f echo @", "echo &>f @"),
]


def command(template, value):
    parts = ["prompt"] * (2 * template.count("@") + 1)
    parts[::2] = template.split("@")
    return filled(parts, shell_values.quoted(parts, {"prompt": value}, runs=True))


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("template", SAFE)
def test_where_any_value_is_taken_none_is_run(tmp_path, template, shell):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    for value in VALUES:
        options = {"cwd": tmp_path, "input": b"", "capture_output": True}
        subprocess.run([shell, "-c", command(template, value)], env={"PATH": os.defpath, "HOME": tmp_path}, **options)
        assert not list(tmp_path.rglob("M")), value


@pytest.mark.parametrize("template", UNSAFE)
def test_anywhere_else_only_a_plain_word_is_taken(template):
    for value in [*VALUES, "-x", "A=b", "a\n"]:
        with pytest.raises(ScriptError, match="more than a plain word"):
            command(template, value)
    for word in ("5", "-5", "tests/a_b.py::test", "./v1.2-rc"):
        assert command(template, word) == template.replace("@", word)


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work/notes/deep/er").mkdir(parents=True)
    (tmp_path / "work/notes/out").symlink_to(tmp_path)
    (tmp_path / "work/notes/dangling").symlink_to(tmp_path / "missing")
    (tmp_path / "work/notes/in").symlink_to("deep/er")
    (tmp_path / "work/linked").symlink_to(tmp_path)
    return tmp_path / "work"


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        *(("notes/", value, "") for value in ("../a", "..", ".. ", "out/a", "dangling", "in/../../a", "out/../a")),
        *(("", value, "") for value in ("/a", " /a", "~/a", "~root", "@/a", "@~/a", "file:///a", "linked/a")),
        *(("notes/", f"a{end}*** Add File: /a", "") for end in ("\n", "\r", "\u2028", "\0")),
        *(("", "", "/a"), (".", "./a", ""), ("~/notes/", "../a", ""), ("~", "root/a", ""), ("@", "/a", "")),
    ],
)
def test_a_value_that_leads_out_of_the_folder_is_refused(work, before, value, after):
    with pytest.raises(ScriptError, match=r"path: the value of \{1\}"):
        path_values.check([before, "1", after], {"1": value}, str(work))


@pytest.mark.parametrize(
    ("before", "value"),
    [("notes/", "a b.md"), ("notes/", "in/a"), ("notes/", "@a"), ("linked/", "a"), ("../", "a"), ("", "{work}/a..b")],
)
def test_a_value_that_stays_inside_is_taken(work, before, value):
    path_values.check([before, "1", ""], {"1": value.format(work=work)}, str(work))


SCRIPT = """\
turns:
  - when: {regex: 'count (?P<n>[^"]*)'}
    times: always
    steps:
      - shell: {template: "[[ {n} -gt 3 ]] && touch big"}
      - say: done
  - when: {regex: 'save ([^"]*)'}
    steps:
      - write: {path: {template: "notes/{1}"}, content: a}
  - call: replies.py:steps
"""


def test_an_unsafe_value_fails_the_turn_and_names_the_line(agentemu, agentemu_cli, work):
    (work / "s.yaml").write_text(SCRIPT)
    (work / "replies.py").write_text("steps = lambda request: {'shell': {'template': 'let {prompt}'}}")
    agentemu.script(work / "s.yaml")
    agentemu.allow("error")
    for prompt, line in {"count x[$(touch M)]": 5, "save ../M": 9, "x[$(touch M)]": 10}.items():
        done = wire.one_shot(agentemu_cli, prompt, cwd=work)
        assert f"s.yaml:{line}: ".encode() in done.stdout + done.stderr
    events = agentemu.events
    assert [event["outcome"] for event in events if event["event"] == "end"] == ["failed"] * 3
    assert [event["event"] for event in events if event["event"] in ("error", "tool")] == ["error"] * 3
    assert wire.said(wire.frames(wire.one_shot(agentemu_cli, "count 5", cwd=work).stdout)) == ["done"]
    assert not (work / "M").exists()


@pytest.mark.parametrize("agentemu_cli", wire.ONE_SHOT)
def test_a_real_cli_is_never_sent_an_unsafe_value(agentemu_cli, work, tmp_path):
    (work / "s.yaml").write_text(SCRIPT.replace("  - call: replies.py:steps\n", ""))
    env = os.environ | {"PATH": clients.real_path(), "HOME": str(tmp_path)}
    command = ["agentemu", "run", "--real", "-s", "s.yaml", "--", agentemu_cli, *wire.ONE_SHOT[agentemu_cli]]
    done = subprocess.run(command, cwd=work, env=env | {"IS_SANDBOX": "1"}, input=b"save out/M", capture_output=True)
    assert b"s.yaml:9: path: the value of {1} leads out" in done.stderr
    assert not (tmp_path / "M").exists()
