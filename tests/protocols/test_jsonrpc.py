import json

import pytest

from emulators.engine.wire import Wire
from emulators.protocols.jsonrpc import INVALID_PARAMS, RpcError, RpcPeer
from emulators.runtime import waiting


class Calculator(RpcPeer):
    def __init__(self):
        self.sent, self.violations, self.notifications, self.deferred = [], [], [], []
        super().__init__(Wire(), self.violations.append)
        self.wire.sink = lambda data: self.sent.append(json.loads(data))

    def on_request(self, request):
        if request.method == "add":
            request.reply(sum(request.params))
        elif request.method == "later":
            self.deferred.append(request)
        elif request.method == "refuse":
            raise RpcError(INVALID_PARAMS, "no", {"why": 1}, violation=request.params)
        else:
            super().on_request(request)

    def on_notification(self, method, params):
        self.notifications.append((method, params))

    def take(self, **message):
        self.receive(json.dumps(message))


@pytest.fixture
def peer():
    return Calculator()


@pytest.mark.parametrize("id", [0, "a", 1.5, None])
def test_a_request_is_answered_under_its_own_id(peer, id):
    peer.take(id=id, method="add", params=[1, -1])
    assert (peer.sent, peer.violations) == ([{"jsonrpc": "2.0", "id": id, "result": 0}], [])


def test_a_request_may_be_answered_after_later_ones(peer):
    peer.versioned = False
    peer.take(id=1, method="later")
    peer.take(id=2, method="add", params=[2])
    peer.deferred[0].reply()
    assert peer.sent == [{"id": 2, "result": 2}, {"id": 1, "result": {}}]


@pytest.mark.parametrize(("violation", "recorded"), [("", []), ("wrong", ["wrong"])])
def test_an_error_is_a_violation_only_if_it_says_so(peer, violation, recorded):
    peer.take(id=1, method="refuse", params=violation)
    assert peer.sent[0]["error"] == {"code": -32602, "message": "no", "data": {"why": 1}}
    assert (peer.violations, peer.current) == (recorded, None)


def test_an_unknown_method_is_an_error_and_a_violation(peer):
    peer.take(id=1, method="nope")
    assert (peer.sent[0]["error"]["code"], peer.violations) == (-32601, ["unknown method nope"])


def test_a_notification_and_a_blank_line_get_no_answer(peer):
    peer.take(method="add", params=[1])
    peer.receive(" \r")
    assert (peer.sent, peer.violations, peer.notifications) == ([], [], [("add", [1])])


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("{", "not JSON"),
        ("[]", "not a message"),
        ('{"id": [], "method": "add"}', "not a message"),
        ('{"id": true, "result": 1}', "not a message"),
        ('{"id": 1}', "not a message"),
        ('{"method": 1}', "not a message"),
        ('{"id": 0, "result": 1}', "unknown response"),
    ],
)
def test_a_bad_line_is_a_violation_with_no_answer(peer, line, problem):
    peer.receive(line)
    assert (peer.sent, peer.violations) == ([], [f"{problem}: {line}"])


def test_a_call_returns_the_response_with_its_id(peer):
    others = []
    other = peer.post("first", {}, others.append)

    def answer(id):
        peer.take(id=other, result="other")
        peer.take(id=id, error={"code": 1})

    assert peer.call("second", {"a": 1}, waiting.wait, answer) == {"id": 1, "error": {"code": 1}}
    assert others == [{"id": 0, "result": "other"}]
    assert peer.sent[1] == {"jsonrpc": "2.0", "id": 1, "method": "second", "params": {"a": 1}}


def test_a_call_ends_when_the_connection_closes(peer):
    assert peer.call("ask", {}, waiting.wait, lambda _: waiting.spawn(peer.close)) == {}


def test_a_late_answer_to_an_interrupted_call_is_no_violation(peer):
    with pytest.raises(waiting.Interrupted):
        peer.call("ask", {}, waiting.interruptible(lambda: True))
    peer.take(id=0, result={})
    assert peer.violations == []
