"""The program that stands in for a real CLI, or for its shell, under `--real`. `real_launchers.py` copies this file.

It tells the model stub how it was called, and becomes the program that the stub answers with. It runs with `-IS`.
"""

import json
import os
import select
import signal
import socket
import sys

CHUNK = 1 << 16


def ask(url: str, message: dict[str, object]) -> bytes:
    _, _, address, path = url.split("/", 3)
    body = json.dumps(message)
    with socket.create_connection(("127.0.0.1", int(address.partition(":")[2]))) as stub:
        stub.sendall(f"POST /{path} HTTP/1.0\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode())
        with stub.makefile("rb") as response:
            return response.read().partition(b"\r\n\r\n")[2]


def relay(stream: int, url: str, words: list[str]) -> None:
    """Puts a process between the client and stdin or stdout. It shows the stub each line that has one of the words."""
    reading, writing = os.pipe()
    source, target, own = (0, writing, reading) if stream == 0 else (reading, 1, writing)
    if child := os.fork():
        os.waitpid(child, 0)
        os.dup2(own, stream)
        os.close(reading)
        os.close(writing)
        return
    try:
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):  # it ends with the CLI, after its last line
            signal.signal(number, signal.SIG_IGN)
        if not os.fork():  # so that it is no child of the CLI
            for descriptor in {0, 1, 2, own} - {source, target}:
                os.close(descriptor)
            copy(source, target, url, [word.encode() for word in words])
    finally:
        os._exit(0)


def copy(source: int, target: int, url: str, words: list[bytes]) -> None:
    """Ends when either side is closed. The stub has seen a line before the other side has its end."""
    either, line = select.poll(), bytearray()
    either.register(source, select.POLLIN)
    either.register(target, 0)
    while target not in dict(either.poll()) and (chunk := os.read(source, CHUNK)):
        for piece in chunk.splitlines(keepends=True):
            line += piece
            if piece.endswith(b"\n"):
                if any(word in line for word in words):
                    ask(url, {"line": line.decode(errors="replace"), "from_client": source == 0})
                line.clear()
        while chunk:
            select.select([], [target], [])
            chunk = chunk[os.write(target, chunk) :]
    if line and b"" in words:
        ask(url, {"line": line.decode(errors="replace") + "\n", "from_client": source == 0})


def main(url_file: str, route: str, program: str) -> None:
    try:
        with open(url_file) as file:
            called = {"argv": [program, *sys.argv[1:]], "cwd": os.getcwd(), "env": dict(os.environ)}
            answer = json.loads(ask(f"{file.read()}/{route}", {**called, "pid": os.getpid()}))
        if "error" in answer:
            sys.exit(f"agentemu: {answer['error']}")
        for stream in (0, 1) if answer.get("relayed") else ():
            relay(stream, answer["relay_url"], answer["relayed"])
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # which Python ignores
            signal.signal(number, signal.SIG_DFL)
        os.execvpe(answer["argv"][0], answer["argv"], answer["env"])
    except (OSError, ValueError) as error:
        sys.exit(f"agentemu: cannot start {program} through the model stub: {error}")
