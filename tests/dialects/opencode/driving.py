"""Small clients of `opencode run` and `opencode serve`."""

import http.client
import json
import os
import subprocess


def opencode(*argv, stdin="", **env):
    """A variable whose value is no string is given as JSON."""
    env = {name: value if isinstance(value, str) else json.dumps(value) for name, value in env.items()}
    return subprocess.run(
        ["opencode", *argv], input=stdin, capture_output=True, text=True, env=os.environ | env, timeout=120
    )


def run(*argv, prompt="hello", **env):
    """The lines of one turn."""
    done = opencode("run", "--format", "json", *argv, stdin=prompt, **env)
    assert done.stdout, done.stderr
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


def texts(lines):
    return [line["part"]["text"] for line in lines if line["type"] == "text"]


def states(lines):
    return [line["part"]["state"] for line in lines if line["type"] == "tool_use"]


def saying(text, **more):
    return {"parts": [{"type": "text", "text": text}], **more}


class Server:
    def __init__(self, flags, env):
        self.process = subprocess.Popen(
            ["opencode", "serve", *flags], stdout=subprocess.PIPE, text=True, env=os.environ | env
        )
        self.url = next(line for line in self.process.stdout if "listening" in line).split()[-1]
        self._connections = []

    def stop(self):
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()
        self.disconnect()

    def disconnect(self):
        for connection in self._connections:
            connection.close()

    def open(self, line, body=None, **headers):
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=60)
        connection.request(*line.split(), json.dumps(body) if isinstance(body, dict) else body, headers)
        self._connections += [connection, connection.getresponse()]
        return self._connections[-1]

    def call(self, line, body=None):
        response = self.open(line, body)
        assert response.status in (200, 204), response.read()
        return json.loads(response.read() or "null")

    def session(self):
        """The path of a new session."""
        return f"/session/{self.call('POST /session')['id']}"

    def listen(self, path="/event"):
        stream = self.open(f"GET {path}")
        until(stream, "server.connected")
        return stream


def until(stream, kind):
    """The events up to the first of this type."""
    seen = []
    for line in stream:
        if line.startswith(b"data: "):
            event = json.loads(line[6:])
            seen.append(event.get("payload", event))
            if seen[-1]["type"] == kind:
                return seen
    raise EOFError(seen)
