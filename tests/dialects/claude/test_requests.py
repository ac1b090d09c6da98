"""The control requests that no scenario compares, most because their answers have less than the real CLI's."""

from pathlib import Path


def ask(talk, subtype, **fields):
    talk.send({"type": "control_request", "request_id": subtype, "request": {"subtype": subtype, **fields}})
    return talk.until(lambda frame: frame["type"] == "control_response")[-1]["response"]["response"]


def test_reports_are_about_this_session_and_come_with_a_notice(agentemu, claude):
    agentemu.script({"turns": [{"reply": "Hello.", "usage": {"input": 400, "output": 100}}]})
    (claude.folder / "CLAUDE.md").write_text("Be brief.")
    (claude.folder / "src").mkdir()
    for name in ("src/parser.py", "src/pair_server.py", "other.txt"):
        (claude.folder / name).touch()
    with claude.talk() as talk:
        session = talk.turn("say hello")[-1]["session_id"]
        assert ask(talk, "export_conversation")["text"] == "\n❯ say hello\n\n● Hello."
        assert ask(talk, "get_context_usage")["totalTokens"] == 500
        assert {"label": "Session ID", "value": session} in ask(talk, "get_status")["sections"][0]["rows"]
        assert [file["kind"] for file in ask(talk, "get_memory_dialog")["files"] if file["exists"]] == ["project"]
        suggested = ask(talk, "file_suggestions", query="parser")["suggestions"]
        assert [file["path"] for file in suggested] == ["src/parser.py", "src/pair_server.py"]
    asked = {"export_conversation", "get_context_usage", "get_status", "get_memory_dialog", "file_suggestions"}
    assert {notice.details["where"] for notice in agentemu.unemulated} == asked


def test_a_session_moves_to_another_folder_with_its_file(agentemu, claude):
    agentemu.script({"trusted": True, "turns": [{"reply": "One."}, {"steps": [{"read": "a.txt", "expect": "ok"}]}]})
    (inner := claude.folder / "inner").mkdir()
    (inner / "a.txt").write_text("a")
    with claude.talk() as talk:
        talk.turn("one")
        assert ask(talk, "set_cwd", path="inner")["changed"]
        assert talk.turn("two")[0]["cwd"] == str(inner)
        talk.finish()
    (path,) = Path(agentemu.env["CLAUDE_CONFIG_DIR"]).glob("projects/*/*.jsonl")
    assert (path.parent.name.endswith("-inner"), path.read_text().count('"promptSource"')) == (True, 2)


def test_a_notification_of_the_clients_own_server_reaches_the_clients_callback(agentemu, claude):
    hooks = {"Notification": [{"hookCallbackIds": ["told"]}]}
    complete = {"jsonrpc": "2.0", "method": "notifications/elicitation/complete", "params": {"elicitationId": "a"}}
    server = {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "own", "version": "1"}}

    def answer_next(subtype, response):
        asked = talk.until(lambda frame: frame.get("request", {}).get("subtype") == subtype)[-1]
        answer = {"subtype": "success", "request_id": asked["request_id"], "response": response}
        talk.send({"type": "control_response", "response": answer})

    with claude.talk() as talk:
        ask(talk, "initialize", hooks=hooks, sdkMcpServers=["own"])
        answer_next("mcp_message", {"mcp_response": {"jsonrpc": "2.0", "id": 0, "result": server}})
        answer_next("mcp_message", {"mcp_response": {"jsonrpc": "2.0", "result": {}}})
        request = {"subtype": "mcp_message", "server_name": "own", "message": complete}
        talk.send({"type": "control_request", "request_id": "a", "request": request})
        answer_next("hook_callback", {})
        assert talk.until(lambda frame: frame.get("subtype") == "elicitation_complete")[-1]["elicitation_id"] == "a"
