"""The to-do list, questions to the user, and the tools of MCP servers."""

from emulators.dialects.grok.calls import NAMES
from emulators.dialects.grok.tools.base import GrokToolRun, result
from emulators.engine.events import ToolOutcome
from emulators.hints import Json
from emulators.protocols import mcp


class GrokTodoRun(GrokToolRun):
    about = ("plan", "Plan", False)
    variant = "TodoWrite"

    def describe(self) -> Json:
        return {"kind": "think", "title": "Updating plan"}

    def execute(self) -> ToolOutcome:
        todos = dict(self.conversation.todos) if self.call.input.get("merge", True) else {}
        for item in self.call.input["todos"]:
            known = todos.get(item["id"], {"content": item["id"], "priority": "medium", "status": "pending"})
            todos[item["id"]] = known | {key: item[key] for key in ("content", "status") if item.get(key)}
        self.conversation.todos = todos
        text = "".join(f"- [{item['status']}] {id}: {item['content']}\n" for id, item in todos.items())
        updated = {"summary_for_prompt": text, "todos": list(todos.values()), "state": {"todos": todos}}
        return result(text, {"type": "Todo", "TodosUpdated": updated}, content=[])

    def finish(self, outcome: ToolOutcome) -> None:
        super().finish(outcome)
        if outcome.allowed and not outcome.failed:
            entries = list(self.conversation.todos.values())
            self.conversation.update("plan", {"entries": entries}, {"planSteps": len(entries)})


class GrokQuestionRun(GrokToolRun):
    about = ("ask_user", "Ask User", True)
    variant = "AskUserQuestion"

    @property
    def _questions(self) -> list[Json]:
        return [{"multiSelect": None} | question for question in self.call.input["questions"]]

    def describe(self) -> Json:
        questions = self._questions
        title = f"Ask: {questions[0]['question']}" if len(questions) == 1 else f"Ask {len(questions)} questions"
        return {"kind": "other", "title": title, "rawInput": {"questions": questions}}

    def execute(self) -> ToolOutcome:
        text, answers = "No user is available to answer questions.", {}
        if self.view:
            self.conversation.notice("pending_interaction", tool_call_id=self.call.id, kind="question")
            params = {"toolCallId": self.call.id, "questions": self._questions, "mode": "default"}
            try:
                expected = {"outcome": str, "answers?": {"*": [str]}}
                reply = self.view.request("_x.ai/ask_user_question", params, expected, self.session.wait)
            finally:
                self.conversation.notice("interaction_resolved", tool_call_id=self.call.id)
            answers = {question: ", ".join(labels) for question, labels in (reply.get("answers") or {}).items()}
            listed = ", ".join(f'"{question}"="{answer}"' for question, answer in answers.items())
            text = f"User has answered your questions: {listed}." if answers else "User declined to answer."
        outcome = result(text, {"type": self.variant, "UserAnswered": {"message": text}})
        outcome.answer = next(iter(answers.values()), None)
        return outcome


class GrokServerRun(GrokToolRun):
    about = ("use_tool", "Use Tool", False)
    variant = "UseTool"

    def describe(self) -> Json:
        return {"kind": "other", "title": self.call.input["tool_name"]}

    def access(self) -> tuple[str, str]:
        return "mcp", self.call.input["tool_name"]

    def execute(self) -> ToolOutcome:
        name, pool = self.call.input["tool_name"], self.conversation.servers
        tools = pool.tools(NAMES.server_tool) if pool else {}
        try:
            if name not in tools:
                raise mcp.McpError(f"Tool not found: {name}")
            client, tool = tools[name]
            reply = client.call(tool["name"], self.call.input["tool_input"], self.session.wait)
        except mcp.McpError as error:
            raw = {"error": "tool_execution_failed", "message": str(error)}
            return result(f"Tool `{name}` failed via `use_tool`: {error}", raw, failed=True)
        return self.scripted(mcp.text_of(reply), bool(reply.get("isError")))

    def scripted(self, output: str, failed: bool) -> ToolOutcome:
        server, _, tool = self.call.input["tool_name"].partition("__")
        raw = {"type": "MCP", "tool_name": tool, "server_name": server}
        raw |= {"output": {"Error": output}, "is_error": True} if failed else {"output": {"OkayOutput": output}}
        return result(output, raw, failed=failed, content=[])
