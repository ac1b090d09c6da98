"""The least that a client must know to take a turn on each CLI, for tests and benchmarks that span them all."""

import contextlib
import json
import os
import subprocess
import tempfile

#: One turn, with the prompt on stdin, JSON lines on stdout, and every tool allowed.
ONE_SHOT = {
    "claude": ["-p", "--output-format", "stream-json", "--verbose", "--allowedTools", "Bash,Edit,Read,Write"],
    "codex": ["exec", "--json", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"],
    "pi": ["--mode", "json"],
    "opencode": ["run", "--format", "json", "--auto"],
    "qwen": ["--allowed-tools=Shell,Edit,WriteFile,Read,mcp__*", "--approval-mode=default", "-o", "stream-json"],
    "copilot": ["--output-format", "json", "--allow-all"],
    "grok": ["--output-format", "streaming-json", "--always-approve", "--prompt-file", "/dev/stdin"],
}
#: The `type` of a good one-shot turn's last frame.
FINAL = {"claude": "result", "codex": "turn.completed", "pi": "agent_settled", "opencode": "step_finish"}
FINAL["qwen"] = FINAL["copilot"] = "result"
FINAL["grok"] = "end"
#: Many turns, both ways on stdio.
TWO_WAY = {
    "claude": [*ONE_SHOT["claude"], "--input-format", "stream-json"],
    "codex": ["app-server"],
    "pi": ["--mode", "rpc"],
    "opencode": ["acp"],
    "qwen": [*ONE_SHOT["qwen"], "--input-format", "stream-json"],
    "copilot": ["--acp", "--allow-all"],
    "grok": ["agent", "--always-approve", "stdio"],
    "acp-agent": [],
}
ACP = ("opencode", "copilot", "grok", "acp-agent")
#: Those that have a one-shot mode. `TWO_WAY` has them all.
CLIS = list(ONE_SHOT)
#: Those on which a prompt joins the running turn.
STEERABLE = ("claude", "codex", "pi", "opencode")


def one_shot(cli, prompt="hello", executable=None, **options):
    """Takes one turn in a process of its own, also on a CLI that has no one-shot mode."""
    if cli not in ONE_SHOT:
        return _one_conversation(cli, prompt, executable, **options)
    command = [executable or cli, *ONE_SHOT[cli]]
    return subprocess.run(command, input=prompt.encode(), capture_output=True, timeout=120, **options)


def _one_conversation(cli, prompt, executable, **options):
    with tempfile.TemporaryFile() as stderr, Conversation(cli, executable, stderr=stderr, **options) as talk:
        with contextlib.suppress(BrokenPipeError, EOFError, KeyError):  # it has ended, or answered with an error
            talk.open().turn(prompt)
        status = talk.finish()
        stderr.seek(0)
        return subprocess.CompletedProcess(talk.process.args, status, b"".join(talk.received), stderr.read())


def frames(output):
    return [json.loads(line) for line in output.split(b"\n") if line]


def said(frames):
    """The agent's texts in the frames of any CLI and mode."""
    texts = []
    for frame in frames:
        match frame:
            case (
                {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}
                | {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
                | {"method": "item/completed", "params": {"item": {"type": "agentMessage", "text": text}}}
                | {"assistantMessageEvent": {"type": "text_end", "content": text}}
                | {"type": "text", "data": text}
                | {"type": "assistant.message_delta", "data": {"deltaContent": text}}
                | {"type": "text", "part": {"text": text}}
                | {"params": {"update": {"sessionUpdate": "agent_message_chunk", "content": {"text": text}}}}
            ):
                texts.append(text)
    return texts


class Conversation:
    """A long-lived CLI with one session open. `piece` is the most bytes that one write to it holds."""

    def __init__(self, cli, executable=None, cwd=".", piece=None, **options):
        self.cli = cli
        self.cwd = os.path.abspath(cwd)
        self.piece = piece
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([executable or cli, *TWO_WAY[cli]], cwd=cwd, **pipes, **options)
        self.session = None
        self.received = []
        self._id = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            if pipe and not pipe.closed:
                pipe.raw.close()

    def open(self):
        if self.cli == "codex":
            self.request("initialize", {"clientInfo": {"name": "wire", "version": "1"}})
            settings = {"model": "gpt-5.5", "approvalPolicy": "never", "sandbox": "danger-full-access"}
            self.session = self.request("thread/start", settings)["thread"]["id"]
        elif self.cli in ACP:
            self.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
            self.session = self.request("session/new", {"cwd": self.cwd, "mcpServers": []})["sessionId"]
        if self.cli == "acp-agent":
            self.request("session/set_mode", {"sessionId": self.session, "modeId": "bypass"})
        return self

    def send(self, frame):
        line = json.dumps(frame, ensure_ascii=False).encode() + b"\n"
        for at in range(0, len(line), self.piece or len(line)):
            self.process.stdin.write(line[at : at + (self.piece or len(line))])
            self.process.stdin.flush()

    def call(self, method, params):
        self._id += 1
        self.send({"jsonrpc": "2.0", "id": self._id, "method": method, "params": params})

    def request(self, method, params):
        self.call(method, params)
        return self.until(self._answers)[-1]["result"]

    def prompt(self, text):
        blocks = [{"type": "text", "text": text}]
        if self.cli in ("claude", "qwen"):
            self.send({"type": "user", "message": {"role": "user", "content": text}})
        elif self.cli == "codex":
            self.call("turn/start", {"threadId": self.session, "input": blocks})
        elif self.cli == "pi":
            self.send({"type": "prompt", "message": text})
        else:
            self.call("session/prompt", {"sessionId": self.session, "prompt": blocks})

    def ends_turn(self, frame):
        if self.cli in ACP:
            return self._answers(frame)
        return frame.get("method") == "turn/completed" or frame.get("type") in ("result", "agent_settled")

    def until(self, wanted):
        """The frames up to the first that is wanted. EOFError, with those so far, if the output ends first."""
        seen = []
        for line in self.process.stdout:
            self.received.append(line)
            if line.endswith(b"\n"):
                seen.append(json.loads(line))
                if wanted(seen[-1]):
                    return seen
        raise EOFError(seen)

    def turn(self, text):
        self.prompt(text)
        return self.until(self.ends_turn)

    def finish(self):
        """Ends the input, and returns the exit status."""
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        self.received.append(self.process.stdout.read())
        return self.process.wait()

    def _answers(self, frame):
        return frame.get("id") == self._id and "method" not in frame
