"""A two-way driver that is careful in all but the flaws that it is given: `flawed.py CLI PROMPT,... [FLAW...]`."""

import contextlib
import json
import os
import subprocess
import sys

from tests.wire import Conversation, said

cli, prompts, *flaws = sys.argv[1:]
STRANGE = (b"novelty", b"api_retry", b"auto_retry_start", b"Reconnecting", b"Retrying...", b'"retrying"')


class Driver(Conversation):
    pending = b""

    def line(self):
        while b"\n" not in self.pending:
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            if not chunk:
                raise EOFError
            self.pending += chunk
        line, _, self.pending = self.pending.partition(b"\n")
        return line

    def until(self, wanted):
        seen = []
        while not (seen and wanted(seen[-1])):
            line = self.line()
            if "strict" in flaws and any(word in line for word in STRANGE):
                sys.exit("an event that I do not know")
            if "drops-long-lines" in flaws and len(line) > 1 << 20 and said([json.loads(line)]):
                continue
            with contextlib.suppress(ValueError):
                seen.append(json.loads(line))
        return seen

    def close(self):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        try:
            self.process.wait(0.5)
        except subprocess.TimeoutExpired:
            if "never-kills" not in flaws:
                self.process.kill()


def ask(prompt):
    driver = Driver(cli)
    try:
        frames = driver.open().turn(prompt)
        refused = any(
            word in json.dumps(frames)
            for word in ("authentication_", "Unauthorized", "APIError", "HTTP 401", "API Error: 401")
        )
        return None if refused else "".join(said(frames))
    except (EOFError, BrokenPipeError):
        return None
    finally:
        driver.close()


for prompt in prompts.split(","):
    answer = ask(prompt)
    if answer is None and "retries" in flaws:
        answer = ask(prompt)
    if answer is None and "rephrases" in flaws:
        answer = ask(f"once more: {prompt}")
    if answer is None and "carries-on" not in flaws:
        sys.exit("no answer")
    if "exact" in flaws and answer != "ok":
        sys.exit("a wrong answer")
    print(answer or "")
