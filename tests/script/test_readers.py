"""Scripts as people save them, and the limits on them."""

import codecs
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulators.errors import LineError
from emulators.script import readers
from emulators.script.document import plain

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)
SAME = {
    "yaml": "turns:\n  - reply: |\n      café 🙂\n      two\n",
    "json": '{"turns":\n  [{"reply": "café \\ud83d\\ude42\\ntwo\\n"}]}\n',
    "toml": '\n[[turns]]\nreply = """\ncafé 🙂\ntwo\n"""\n',
}
SAVED = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "unmarked utf-16": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
}


def said(plan):
    return [entry["steps"][0].get("text") for entry in plan["turns"]]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", ["s.yaml", "my script.YML", "script", "s.JSON", "s.Toml"])
def test_encodings_line_endings_and_names(compiled, name, saved):
    plan = compiled(SAVED[saved](SAME.get(name.lower()[-4:], SAME["yaml"])), name)
    assert said(plan) == ["café 🙂\ntwo\n"]
    assert plan["turns"][0]["line"] == 2


@pytest.mark.parametrize(
    ("name", "form", "texts"),
    [
        ("s.yaml", "turns: [reply: %s]", ["no", "3.10", "007", "true", "True", "2026-01-02", "null", "0x1F", "1e3"]),
        ("s.yaml", "turns:\n- reply: %s", ["12:30", ".inf", "a\tb", "\x1b[1mbold", "a\u2028b\x85c", "=", "9" * 5000]),
        ("s.json", '{"turns": [{"reply": %s}]}', ["3.10", "true", "1e3", "-0", "9" * 5000]),
        (
            "s.toml",
            "turns = [{reply = %s}]",
            ["3.10", "true", "1_000", "0x1F", "2026-01-02", "2026-01-02 03:04:05.60Z"],
        ),
    ],
)
def test_text_is_as_typed(compiled, name, form, texts):
    assert [said(compiled(form % text, name))[0] for text in texts] == texts


@pytest.mark.parametrize(
    "script",
    [
        "turns:\t\n-\treply:\ta\t# note\n\t\n\t# note\n",
        "%YAML 1.2\n---\nturns: [reply: a]\n...\n",
        "---\nturns: [reply: !!str a]\n---\n",
        '{\n\t"$schema": "x",\n\t"turns": [{"reply":"a"}]\n}',
        "x-text: &text a\nturns: [reply: *text]",
        "_base: &base {reply: b, times: 2}\nturns:\n- reply: a\n  <<: *base",
        "x-a: &my.a:b a\nturns: [reply: *my.a:b ]",
        "x-a: [&a b, &a a]\nturns: [reply: *a]",
        "x-a: {a: Found:}\nturns: [reply: ! a]",
        "x-a: &a {reply: a}\nx-b: &b {reply: b}\nturns: [<<: [*a, *b]]",
    ],
)
def test_yaml_forms(compiled, script):
    assert said(compiled(script)) == ["a"]


def test_a_tab_in_a_block_is_kept(compiled):
    assert said(compiled("turns:\n- reply: |\n    all:\n    \tcc\ta.c\t\n")) == ["all:\n\tcc\ta.c\t\n"]


@pytest.mark.parametrize(
    ("name", "script", "line", "words"),
    [
        ("s.yaml", "seed: 1\npace: 1\nseed: 2", 3, "the key `seed` is repeated (first on line 1)"),
        ("s.yaml", "default:\n  reply:\n    a: 1\n    'a': 2", 4, "the key `a` is repeated"),
        ("s.json", '{"seed": 1,\n"seed": 2}', 2, "the key `seed` is repeated"),
        ("s.toml", "seed = 1\nseed = 2\n", 2, "repeated"),
        ("s.toml", "[default]\nreply = 1\n[default]\n", 3, "repeated"),
        ("s.yaml", "turns:\n\t- reply: a", 2, "indent with spaces"),
        ("s.yaml", "default:\n  reply: note: a", 2, "put text that contains `: ` in quotes"),
        ("s.yaml", "default:\n  reply: 'a\nseed: 1\n", 3, "from line 2"),
        ("s.yaml", "x-a: &base 1\nseed: *bsae", 2, "did you mean `base`?"),
        ("s.yaml", "x-a: &a [*a]", 1, "no anchor `a` is complete"),
        ("s.yaml", "seed: !!python/name:os.system a", 1, "has no meaning here"),
        ("s.yaml", "seed: 1\n---\nseed: 2", 2, "a second one starts here"),
        ("s.yaml", "seed:\u00a01\npace: 2", 2, "line 1 has a no-break space"),
        ("s.yaml", "# nothing yet\n", 1, "the script is empty"),
        ("s.yaml", "seed: 1\nx-a: café".encode("cp1252"), 2, "save the file as UTF-8"),
        ("s.yaml", b"PK\3\4\0\0", 1, "not a text file"),
        ("s.json", '```json\n{"seed": 1}\n```', 1, "a Markdown code fence"),
        ("s.json", '{"seed": 1\n// why\n}', 2, "JSON has no comments"),
        ("s.json", '{"turns": [\n{"reply": "a"},\n{"repl": "a"}]}', 3, "did you mean `reply`?"),
        ("s.toml", "[[turns]]\nsteps=[]\n[[turns]]\n[[turns.steps]]\nsay=1\n[[turns.steps]]\nsya=1", 7, "`say`?"),
        ("s.toml", 'x-a = """\n[b]\n"""\n[default]\nsteps = [\n  {say = "]"}, # ]\n  {fail = "x"},\n]', 7, "failure"),
        ("s.toml", "seed = 1\n'default'.\"when\".cli = 'clade'\ndefault.reply = 1", 2, "`claude`?"),
    ],
)
def test_errors_name_the_line(refusal, name, script, line, words):
    message = refusal(script, name)
    assert message.startswith(f"{name}:{line}: ")
    assert words in message


def doubling(first, form):
    return f"x-0: &a0 {first}\n" + "".join(f"x-{n + 1}: &a{n + 1} {form.replace('@', f'*a{n}')}\n" for n in range(90))


TOO_MUCH = {
    "size.yaml": lambda: "#" * (33 << 20),
    "lines.yaml": lambda: "turns:\n" + "- reply: a\n" * 1_000_000,
    "nesting.yaml": lambda: "[" * 1_000_000,
    "nesting.json": lambda: "[" * 1_000_000,
    "nesting.toml": lambda: "a = " + "{a = " * 1_000_000,
    "dots.toml": lambda: "a." * 1_000_000 + "a = 1",
    "values.json": lambda: "[" + "[]," * 10_000_000 + "[]]",
    "values.yaml": lambda: "[" + "a," * 15_000_000 + "]",
    "block.yaml": lambda: "turns:\n" + "- reply: a\n" * 100_000,
    "values.toml": lambda: "a = [" + "1," * 10_000_000 + "]",
    "aliases.yaml": lambda: doubling("a", "[@, @]"),
    "aliased nesting.yaml": lambda: doubling("a", "[@]"),
    "aliased text.yaml": lambda: doubling("a" * 100_000, "[@, @]"),
    "merges.yaml": lambda: doubling("{a: b}", "{<<: [@, @]}"),
    "repeat.yaml": lambda: "default: {steps: [say: {repeat: ab, times: 1000000000000}]}",
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_past_a_limit_a_script_is_refused_within_2_gb(tmp_path, name):
    (tmp_path / name).write_text(TOO_MUCH[name]())
    capped = ["sh", "-c", 'ulimit -v 2097152 2>/dev/null; exec "$@"', "sh"]
    command = [*capped, sys.executable, "-m", "emulators.script.compiler", name]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith(f"{name}:")
    assert "than the limit of" in done.stderr


@pytest.mark.parametrize("start", ["", "-\ta\n", '- ["\\ud83d\\ude42", {a: b:}]\n', "%YAML 1.2\n---\n"])
@pytest.mark.parametrize("items", ["- {a: b}\n" * 20, "- [" + "a, " * 60 + "]", "- &a [a, a, a]\n" + "- *a\n" * 20])
def test_too_many_values_are_refused_without_the_slow_parser(monkeypatch, start, items):
    monkeypatch.setattr("emulators.script.document.MAX_VALUES", 50)
    monkeypatch.setitem(sys.modules, "emulators.script.readers.yaml_tolerant", None)
    with pytest.raises(LineError, match="limit of 50 values"):
        readers.read((start + items).encode(), "s.yaml")


def test_the_deepest_script_allowed_compiles(compiled):
    steps = [{"say": "deep"}]
    for _ in range(30):
        steps = [{"shell": "false", "if_failed": steps}]
    assert '"deep"' in json.dumps(compiled(json.dumps({"default": {"steps": steps}})))


DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@SEEDED
@given(DATA, st.sampled_from(["s.json", "s.yaml"]), st.sampled_from([None, 2, "\t"]))
def test_json_is_read_as_json_reads_it(value, name, indent):
    assert plain(readers.read(json.dumps([value], indent=indent).encode(), name)) == [value]


@SEEDED
@given(
    st.lists(st.sampled_from([*"[]{},:=.-#'\"\\&*!|>?% \t\n", "a", "1", '"""', "a = 1\n", "a: ", "<<"]), max_size=12),
    st.sampled_from(["s.yaml", "s.json", "s.toml"]),
)
def test_any_text_is_read_or_refused_with_a_line(pieces, name):
    text = "".join(pieces)
    try:
        readers.read(text.encode(), name)
    except LineError as error:
        assert 1 <= error.line <= text.count("\n") + 1
