import pytest

from emulators.errors import EmulatorError
from emulators.protocols import framing


def bodies(*chunks):
    return [body for batch in framing.batches(chunks) for body in batch]


def test_messages_are_read_however_they_are_split():
    data = framing.render({"a": "é\r\n\r\n"}) + b"content-type: x\r\ncontent-length:2\r\n\r\n{}"
    wanted = ['{"a":"é\\r\\n\\r\\n"}', "{}"]
    assert bodies(data) == bodies(*(data[at : at + 1] for at in range(len(data)))) == wanted


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b'{"id":1}\n', "must follow a Content-Length"),
        (b"Content-Length: -1\r\n\r\n", "must follow a Content-Length"),
        (b"x" * 9000, "must follow a Content-Length"),
        (b"Content-Length: 999999999999\r\n\r\n", "longer than the limit"),
        (b"Content-Length: 5\r\n\r\n{}", "in the middle"),
    ],
    ids=["a line", "negative", "no header", "too long", "cut"],
)
def test_what_is_not_framed_is_an_error(data, words):
    with pytest.raises(EmulatorError, match=words):
        bodies(data)
