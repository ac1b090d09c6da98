"""`request_user_input`: questions for the person."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.codex import settings
from emulators.dialects.codex.shapes import Misfit, Struct, Table, check
from emulators.dialects.codex.tools.base import Tool, refused
from emulators.engine.events import Outcome

METHOD = "item/tool/requestUserInput"
OPTION = Struct("Option", "label description", label=str, description=str)
QUESTION = Struct("Question", "id header question", id=str, header=str, question=str, options=[OPTION])
ANSWERS = Struct("Response", "answers", answers=Table(Struct("Answer", "answers", answers=[str])))


class RequestUserInput(Tool):
    direct = True
    arguments = Struct("RequestUserInputArgs", "questions", questions=[QUESTION])

    def permit(self) -> Outcome | None:
        session = self.session
        if session.parent:
            return refused("request_user_input can only be used by the root thread")
        if session.mode != "plan" and not settings.feature(session.config, "default_mode_request_user_input", False):
            return refused("request_user_input is unavailable in Default mode")
        if not session.client.interactive:
            return refused("request_user_input is not supported in exec mode")
        if not all(question.get("options") for question in self.call.input["questions"]):
            return refused("request_user_input requires non-empty options for every question")
        return None

    def run(self) -> Outcome:
        session = self.session
        questions = [
            {key: question[key] for key in QUESTION.fields} | {"isOther": True, "isSecret": False}
            for question in self.call.input["questions"]
        ]
        reply = session.ask(
            METHOD,
            "waitingOnUserInput",
            itemId=self.call.id,
            questions=questions,
            isBlocking=session.mode == "plan",
            autoResolutionMs=None,
        )
        try:
            check(reply, ANSWERS)
        except Misfit as misfit:
            if reply is not None:
                session.process.violation(f"the answer to {METHOD} is wrong: {misfit}")
            reply = None
        answers = reply["answers"] if reply else {}
        first = next((text for one in questions for text in answers.get(one["id"], {}).get("answers", ())), None)
        self.completed = True
        return Outcome(jsontext.dumps({"answers": answers}), answer=first)

    def pretend(self, output: str, failed: bool) -> Outcome:
        outcome = super().pretend(output, failed)
        outcome.answer = None if failed else output
        return outcome
