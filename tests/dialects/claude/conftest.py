import json
import subprocess

import pytest

from tests import wire


class Claude:
    """Runs the emulator in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, *words, stdin=b"", **options):
        words = [word if isinstance(word, str) else json.dumps(word) for word in words]
        options.setdefault("cwd", self.folder)
        return subprocess.run(["claude", *words], input=stdin, capture_output=True, timeout=120, **options)

    def frames(self, *words, **options):
        done = self.run("-p", "go", "--output-format", "stream-json", "--verbose", *words, **options)
        assert done.returncode in (0, 1), done.stderr
        return wire.frames(done.stdout)

    def results(self, *words):
        """The `tool_result` blocks of one turn."""
        blocks = (frame["message"]["content"][0] for frame in self.frames(*words) if frame["type"] == "user")
        return [block for block in blocks if block["type"] == "tool_result"]

    def feed(self, lines, *words):
        """Sends all the lines at once, and then ends the input."""
        stdin = b"".join((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n" for line in lines)
        return self.run("--input-format=stream-json", "--output-format=stream-json", "--verbose", *words, stdin=stdin)

    def talk(self):
        return wire.Conversation("claude", cwd=self.folder)


@pytest.fixture
def claude(agentemu, tmp_path):
    (tmp_path / "work").mkdir()
    return Claude(tmp_path / "work")
