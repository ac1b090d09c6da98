"""`request_user_input`: questions for the user."""

from emulators import jsontext
from emulators.dialects.codex import settings
from emulators.dialects.codex.tools.base import CodexToolRun, refused
from emulators.dialects.codex.validation import first_error, struct
from emulators.engine.events import ToolOutcome

METHOD = "item/tool/requestUserInput"
OPTION = struct("Option", {"label": str, "description": str})
QUESTION = struct("Question", {"id": str, "header": str, "question": str, "options?": [OPTION]})
ANSWERS = struct("Response", {"answers": {"*": struct("Answer", {"answers": [str]})}})


class RequestUserInput(CodexToolRun):
    direct = True
    arguments = struct("RequestUserInputArgs", {"questions": [QUESTION]})

    def authorize(self) -> ToolOutcome | None:
        enabled = settings.feature(self.settings.config, "default_mode_request_user_input", False)
        if self.thread.parent:
            return refused("request_user_input can only be used by the root thread")
        if self.settings.mode != "plan" and not enabled:
            return refused("request_user_input is unavailable in Default mode")
        if not self.thread.client.interactive:
            return refused("request_user_input is not supported in exec mode")
        if not all(question.get("options") for question in self.call.input["questions"]):
            return refused("request_user_input requires non-empty options for every question")
        return None

    def run(self) -> ToolOutcome:
        questions = [
            {key: question[key] for key in QUESTION["properties"]} | {"isOther": True, "isSecret": False}
            for question in self.call.input["questions"]
        ]
        params = {"itemId": self.call.id, "questions": questions, "isBlocking": self.settings.mode == "plan"}
        reply = self.thread.ask(METHOD, params | {"autoResolutionMs": None}, self.session.wait, "waitingOnUserInput")
        if reply is not None and (error := first_error(reply, ANSWERS)):
            self.session.process.violation(f"the answer to {METHOD} is wrong: {error}")
            reply = None
        answers = reply["answers"] if reply else {}
        first = next((text for one in questions for text in answers.get(one["id"], {}).get("answers", ())), None)
        return ToolOutcome(jsontext.dumps({"answers": answers}), answer=first)

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        return ToolOutcome(output, failed=failed, answer=None if failed else output)
