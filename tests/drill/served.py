"""A driver that takes its answer from `opencode serve`'s event stream: `served.py [naive | deaf]`."""

import http.client
import json
import subprocess
import sys

naive = "naive" in sys.argv


def request(port, method, path, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(method, path, None if body is None else json.dumps(body), {"Content-Type": "application/json"})
    return connection.getresponse()


def events(stream):
    for line in stream:
        for piece in line.decode().splitlines() if naive else [line.decode()]:
            if piece.startswith("data: "):
                yield json.loads(piece.removeprefix("data: "))


def answer_from(server):
    port = next(int(line.rpartition(b":")[2]) for line in server.stdout if b"listening on" in line)
    prompt = {"parts": [{"type": "text", "text": "hello"}]}
    if "deaf" in sys.argv:  # to the stream
        session = json.load(request(port, "POST", "/session", {}))["id"]
        return json.load(request(port, "POST", f"/session/{session}/message", prompt))["parts"]
    stream = events(request(port, "GET", "/event"))
    next(stream)
    session = json.load(request(port, "POST", "/session", {}))["id"]
    request(port, "POST", f"/session/{session}/prompt_async", prompt)
    answer = None
    for event in stream:
        match event:
            case {"type": "message.part.updated", "properties": {"part": {"type": "text", "time": _, "text": text}}}:
                answer = text
            case {"type": "session.error"}:
                return None
            case {"type": "session.idle"}:
                return answer
    return None


with subprocess.Popen(["opencode", "serve", "--port=0"], stdout=subprocess.PIPE) as server:
    try:
        answer = answer_from(server)
    except (OSError, http.client.HTTPException):
        answer = None
    finally:
        server.kill()
print(answer)
sys.exit(answer is None and not naive)
