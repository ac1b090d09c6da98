"""`agentemu import` on small records made by hand."""

import json
import resource
import subprocess
import sys
from collections import Counter

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from emulators.cli import main
from emulators.real.drafts import output, prompts
from emulators.real.drafts.redact import Redactor
from emulators.script import compiler


def message(role, *content, **more):
    return {"type": "message", "message": {"role": role, "content": list(content), **more}}


def text(words):
    return {"type": "text", "text": words}


def call(name, given, result="", failed=False):
    return [
        message("assistant", {"type": "toolCall", "id": "1", "name": name, "arguments": given}),
        message("toolResult", text(result), toolCallId="1", isError=failed),
    ]


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


HEADER = {"type": "session", "id": "s", "cwd": "/home/ann/project"}
SESSION = lines(HEADER, message("user", text("café?")), message("assistant", text("Oui\u2028é")))
DRAFT = [{"when": {"prompt": "café?"}, "reply": "Oui\u2028é"}]


@pytest.fixture
def imported(work):
    """Returns the draft's entries, or None if there is none, and what was said."""

    def run(*contents, words=("--force",)):
        for at, content in enumerate(contents):
            (work / f"{at}.jsonl").write_bytes(content if isinstance(content, bytes) else content.encode())
        done = CliRunner().invoke(
            main, ["import", *(f"{at}.jsonl" for at in range(len(contents))), "-o", "d.yaml", *words]
        )
        assert done.exception is None or isinstance(done.exception, SystemExit), done.exception
        return None if done.exit_code else YAML(typ="safe").load(work / "d.yaml")["turns"], done.output

    return run


@pytest.mark.parametrize(
    "content",
    [
        *(
            SESSION.encode(encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        SESSION.replace("\n", "\r\n"),
        SESSION.replace("\n", "\r"),
        SESSION.replace("\n", "\n\n  "),
        SESSION.rstrip() + "\x1a",
        SESSION.replace("\n", "\n\ufeff"),
        json.dumps([json.loads(line) for line in SESSION.split("\n")[:-1]], indent=2),
        json.dumps([json.loads(line) for line in SESSION.split("\n")[:-1]]),
    ],
)
def test_files_as_people_save_them(content, imported):
    assert imported(content) == (DRAFT, "agentemu: drafted 1 turn in d.yaml\n")


@pytest.mark.parametrize("cut", [b'{"type":"message","mess', '{"text":"é'.encode()[:-1]])
def test_what_is_not_understood_is_counted(cut, imported):
    odd = lines({"type": "novel"}, {"type": "novel"}, {"type": "message", "message": {"role": "user"}}) + "Warning\n"
    turns, said = imported((SESSION + odd).encode() + cut)
    assert turns == DRAFT
    assert said.splitlines()[:-1] == [
        "agentemu: 0.jsonl: records of the unknown kind `novel`, from line 4: 2",
        "agentemu: 0.jsonl: malformed records of the kind `message`, from line 6: 1",
        "agentemu: 0.jsonl: lines that are not JSON, from line 7: 1",
        "agentemu: 0.jsonl: cut last lines, from line 8: 1",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no JSON records"),
        ("just words\n", "no JSON records"),
        ('{"name": "package"}', "no record is known"),
        ("[" * 100_000, "no JSON records"),
        (SESSION.replace("\u2028", "").encode("latin-1"), "0.jsonl:2: byte 0xe9"),
        (b"SQLite format 3\0 and no more", "not a CLI's session store"),
        (lines(HEADER), "no turn"),
    ],
    ids=range(7),
)
def test_a_file_that_gives_no_draft_says_why(content, cause, imported, work):
    turns, said = imported(content)
    assert turns is None
    assert cause in said
    assert not (work / "d.yaml").exists()


def test_a_script_is_replaced_only_with_force(imported, work):
    (work / "d.yaml").write_text("mine")
    assert "--force" in imported(SESSION, words=())[1]
    assert (work / "d.yaml").read_text() == "mine"
    assert imported(SESSION)[0] == DRAFT


@pytest.mark.parametrize(
    ("path", "failed", "step"),
    [
        ("/home/ann/project/src/a.py", False, {"write": {"path": "src/a.py", "content": "x"}}),
        ("src/../a.py", False, {"write": {"path": "a.py", "content": "x"}}),
        ("a.py", True, {"write": {"path": "a.py", "content": "x"}, "output": "", "failed": True}),
        ("../a.py", False, {"write": {"path": "../a.py", "content": "x"}, "output": ""}),
        ("~/.bashrc", False, {"write": {"path": "~/.bashrc", "content": "x"}, "output": ""}),
        ("/home/ann/project2/a", False, {"write": {"path": "~/project2/a", "content": "x"}, "output": ""}),
        (".git/hooks/pre-commit", False, {"write": {"path": ".git/hooks/pre-commit", "content": "x"}, "output": ""}),
    ],
)
def test_only_writes_inside_the_working_folder_are_replayed(path, failed, step, imported):
    turns, _ = imported(lines(HEADER, *call("write", {"path": path, "content": "x"}, failed=failed)))
    assert turns == [{"steps": [step]}]


def test_no_call_is_left_to_run(imported):
    calls = [*call("bash", {"command": "rm -r x"}, "y" * 5000), *call("mcp__db__drop", {"token": "abc"}, "gone")]
    turns, said = imported(lines(HEADER, *calls, call("bash", {"command": "git push"})[0]))
    long, served, cut_off = turns[0]["steps"]
    assert long["output"] == f"{'y' * 1000}\n[3000 characters cut]\n{'y' * 1000}"
    assert served == {"tool": {"server": "db", "name": "drop", "input": {"token": "[REDACTED]"}}, "output": "gone"}
    assert cut_off == {"shell": "git push", "output": "", "failed": True}
    assert "calls with no result, drafted as failed: 1" in said


def test_each_prompt_is_matched_by_a_piece_of_its_own_and_a_fork_s_copies_come_once(imported):
    def session(*prompts):
        asked = [message("user", text(f"You review /home/ann/project.\n{what}"), timestamp=at) for at, what in prompts]
        return lines(HEADER, *(record for one in asked for record in (one, message("assistant", text('{"ok": true}')))))

    turns, _ = imported(session((1, "The parser"), (3, "The lexer")), session((1, "The parser"), (2, "The docs")))
    assert turns == [{"when": {"prompt": f"The {what}"}, "reply": {"ok": True}} for what in ("parser", "docs", "lexer")]


def test_among_many_similar_prompts_each_is_matched_by_a_piece_of_its_own(imported):
    prompts = [f"{'Follow the rules. ' * 9}Do task {number} now" for number in range(300)]
    turns = (record for one in prompts for record in (message("user", text(one)), message("assistant", text("ok"))))
    entries, _ = imported(lines(HEADER, *turns))
    assert [[one for one in prompts if entry["when"]["prompt"] in one] for entry in entries] == [
        [one] for one in prompts
    ]


def test_a_draft_that_cannot_be_written_leaves_the_old_one(work):
    (work / "s.jsonl").write_text(SESSION)
    (work / "d.yaml").write_text("old")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "emulators", "import", "s.jsonl", "-o", "d.yaml", "--force"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "cannot write the draft" in done.stderr) == (1, True)
    assert (work / "d.yaml").read_text() == "old"


def test_a_failure_that_the_turn_outlived_is_a_retry(imported):
    failure = message("assistant", stopReason="error", errorMessage="529 Overloaded")
    turns, _ = imported(lines(HEADER, failure, message("assistant", text("ok")), failure, failure))
    assert turns == [{"steps": [{"retry": "overloaded"}, {"say": "ok"}, {"fail": "overloaded"}]}]


def test_the_events_of_opencode_s_server(imported):
    def part(message, words):
        given = {"id": f"p{message}", "sessionID": "s", "messageID": message, "type": "text", "text": words}
        return {"type": "message.part.updated", "properties": {"part": given}}

    def updated(id, role):
        return {"type": "message.updated", "properties": {"info": {"id": id, "sessionID": "s", "role": role}}}

    events = [updated("1", "user"), part("1", "hi"), updated("2", "assistant"), part("2", ""), part("2", "hello")]
    stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    assert imported(stream)[0] == [{"when": {"prompt": "hi"}, "reply": "hello"}]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("key sk-ant-api03-" + "x9" * 20, "key [REDACTED]"),
        ("AKIA" + "ABCD1234" * 2, "[REDACTED]"),
        ("-H 'Authorization: Bearer abc.123.def'", "-H 'Authorization: Bearer [REDACTED]'"),
        ("https://ann:hunter2@example.com/x", "https://ann:[REDACTED]@example.com/x"),
        ("DB_PASSWORD=hunter2hunter2 make", "DB_PASSWORD=[REDACTED] make"),
        ('{"api_key": "abcdefghij"}', '{"api_key": "[REDACTED]"}'),
        ("a\n-----BEGIN RSA PRIVATE KEY-----\nxyz\n-----END RSA PRIVATE KEY-----\nb", "a\n[REDACTED]\nb"),
        ("DB_PASSWORD=correcthorsebattery", "DB_PASSWORD=[REDACTED]"),
        ("API_TOKEN=AB12$cd34%ef56\nA=1", "API_TOKEN=[REDACTED]\nA=1"),
        ('export SESSION_SECRET="two words 123"', 'export SESSION_SECRET="[REDACTED]"'),
        ("STRIPE_KEY='a\"b c' PGPASSWORD=root psql", "STRIPE_KEY='[REDACTED]' PGPASSWORD=[REDACTED] psql"),
        ("db:\n  password: swordfish\n  user: ann", "db:\n  password: [REDACTED]\n  user: ann"),
        ("client_secret: two words 123\n", "client_secret: [REDACTED]\n"),
        ("- POSTGRES_PASSWORD: p@ss:w0rd", "- POSTGRES_PASSWORD: [REDACTED]"),
        ("aws_secret_access_key = wJal/K7MD+bPx", "aws_secret_access_key = [REDACTED]"),
        ('{"clientSecret": "a \\"b\\" c", "n": 1}', '{"clientSecret": "[REDACTED]", "n": 1}'),
        ('"{\\"password\\": \\"open sesame\\"}"', '"{\\"password\\": \\"[REDACTED]\\"}"'),
        ('password: str = "open sesame"', 'password: str = "[REDACTED]"'),
        ('env["API_KEY"] = "abcdefgh"', 'env["API_KEY"] = "[REDACTED]"'),
        ("-H 'X-Api-Key: AB12cd34ef56'", "-H 'X-Api-Key: [REDACTED]'"),
        ("Authorization: Basic YWxhZGRpbjpvcGVu", "Authorization: Basic [REDACTED]"),
        ("Cookie: sid=abc; x=1\n", "Cookie: [REDACTED]\n"),
        ("https://h/x?access_token=AB12cd34&page=2", "https://h/x?access_token=[REDACTED]&page=2"),
        ("redis://:p/a@ss@cache:6379/0", "redis://:[REDACTED]@cache:6379/0"),
        ("Server=db;Password=Xk9!mq;Port=1", "Server=db;Password=[REDACTED];Port=1"),
        ("login --password swordfish --token=AB12cd34", "login --password [REDACTED] --token=[REDACTED]"),
        ("curl -s -u ann:swordfish https://h", "curl -s -u ann:[REDACTED] https://h"),
        ("DB_PASSWORD=*horseBattery9 A_SECRET=<Xk39dk2!pq", "DB_PASSWORD=[REDACTED] A_SECRET=[REDACTED]"),
        ('API_TOKEN="[k9Zq2!mmX4vv" A_SECRET="(two words) 1"', 'API_TOKEN="[REDACTED]" A_SECRET="[REDACTED]"'),
        ("APP_SECRET=two words 123\nA=b", "APP_SECRET=[REDACTED]\nA=b"),
        ("DB_PASSWORD=****** API_TOKEN={{token}} secret = {key: 1} A_SECRET={secret}", None),
        ("<password>swordfish</password>", "<password>[REDACTED]</password>"),
        ("-----BEGIN PGP PRIVATE KEY BLOCK-----\nxyz", "[REDACTED]"),
        ("token = next(tokens)\npassword: str\nsecret: bytes\ntoken: Optional[str] = None", None),
        ("login(password=password, token=args.token, api_key=load_key())", None),
        ("self.token = token\npassword = new_password\nif token == 'quit': pass", None),
        ('API_KEY=$API_KEY TOKEN="${TOKEN}" SECRET=$(cat f) DB_PASSWORD=<yours>', None),
        ('API_KEY = os.environ["API_KEY"]\ninput("Password: ") + repr("x")', None),
        ("SSH_KEY_PATH=/etc/id TOKEN_TTL=3600 KEYBOARD_LAYOUT=dvorak token_type: 'Bearer'", None),
        ("password: string;\n--- PASS: TestLogin2\nthe --token option\nsorted(x, key=str.lower)", None),
        ("http://localhost:3000/@ann postgres://app:${DB_PASSWORD}@db", None),
        ("cd /srv/app && ls /srv/app/src /srv/app2 /x/srv/app", "cd . && ls src /srv/app2 /x/srv/app"),
        ("/Users/ann.lee/x, C:\\Users\\ann\\y and /home/bo.", "~/x, ~\\y and ~."),
        ("token = next_token2()", None),
        ("max_tokens=128000000, task-list-of-things-to-do-1", None),
        ("https://example.com/home/page", None),
    ],
)
def test_redaction(before, after):
    assert Redactor("/srv/app", Counter()).text(before) == (after or before)


@pytest.mark.parametrize("prompt", ['export SESSION_SECRET="two words 123"', '"set API_TOKEN=AB12$cd34%ef56"'])
def test_an_entry_waits_for_no_part_of_a_secret(prompt):
    assert prompts.choose({prompt: "/srv/app"})[prompt] in ("export", "set", None)


TEXTS = st.text(st.sampled_from(" \t\n\r\x1b\0\x85\u2028\ufeff#:-'\"{}[],?|é😀a1/"), max_size=8) | st.sampled_from(
    ["no", "null", "1.10", "~", "0x1f", "2026-01-01", "---\n", "<<"]
)


@given(TEXTS)
@settings(derandomize=True, max_examples=300, deadline=None, database=None)
def test_any_text_is_played_as_it_was_recorded(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "texts.yaml"
    steps = [{"say": words}, {"write": {"path": "a", "content": words}}, {"answer": {words: [words]}}]
    output.save({"turns": [{"steps": steps}]}, path)
    said, written, answered = compiler.compile_script(str(path))["turns"][0]["steps"]
    assert (said["text"], written["content"], answered["value"]) == (words, words, {words: [words]})
