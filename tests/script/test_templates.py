"""A value that is put into a command stays one word, or the template is refused."""

import shlex
import subprocess

import pytest

from emulators.script import templates

VALUE = "a  b'\"; touch made $(touch made) `touch made`\nEOF\ntouch made\\"


@pytest.mark.parametrize(
    "command",
    [
        "printf %s {prompt}",
        ": \"it's\" '\"' \\' a#b ${{#HOME}} $((1 << 2)); printf %s {prompt} # it's",
        '# it\'s\nx=$(printf %s {prompt}); printf %s "$x"',
        ": <<'EOF' <<-END\nit's\nEOF\n\t\"\n\tEND\nprintf %s {prompt}",
        "(printf %s ''{prompt}\"\") <<EOF\nEOF",
    ],
)
def test_a_bare_placeholder_is_one_word(tmp_path, command):
    parts = templates.split(command, [])
    templates.check_command(parts)
    filled = shlex.quote(VALUE).join(parts[::2])
    assert subprocess.check_output(["bash", "-c", filled], cwd=tmp_path, text=True) == VALUE
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "where"),
    [
        ("echo '{prompt}'", "inside quotes"),
        ('echo {output} "a \\" {prompt}"', "inside quotes"),
        ('echo "$(echo "{prompt}")"', "inside quotes"),
        ("echo $'\\' {prompt}'", "inside quotes"),
        ("echo `echo {prompt}`", "inside backquotes"),
        ("echo $((1 + {prompt}))", "inside arithmetic"),
        ("echo ${{x:-{prompt}}}", "inside `${...}`"),
        ("echo ${prompt}", "right after `$`"),
        ("echo \\{prompt}", "right after a backslash"),
        ("true # {prompt}", "inside a comment"),
        ("cat <<EOF\n{prompt}\nEOF", "inside a here-document"),
        ("cat << 'EOF'\n EOF\n{prompt}\nEOF", "inside a here-document"),
        ("cat <<A <<B\nA\n{prompt}\nB", "inside a here-document"),
        ("cat <<{prompt}", "inside a here-document"),
    ],
)
def test_any_other_is_refused(refusal, command, where):
    indented = command.replace("\n", "\n        ")
    message = refusal(f"default:\n  steps:\n  - shell:\n      template: |\n        {indented}\n")
    assert message.startswith(f"s.yaml:3: shell: the placeholder {{prompt}} is {where};")
