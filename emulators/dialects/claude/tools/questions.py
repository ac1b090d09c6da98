"""The AskUserQuestion tool. The answers come with the leave to make the call."""

from __future__ import annotations

from emulators.dialects.claude import outcomes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.speaker import Speaker
    from emulators.engine.events import Call, Outcome


def answered(session: Speaker, call: Call) -> Outcome:
    answers = call.input["answers"] if isinstance(call.input.get("answers"), dict) else {}
    result = {"questions": call.input.get("questions"), "answers": answers}
    if not answers:
        text = "The user did not answer the questions."
        return outcomes.success(text, result, parts=outcomes.parts(empty=text))
    opening = "Your questions have been answered: "
    said = ", ".join(f'"{question}"="{answer}"' for question, answer in answers.items()) + "."
    outcome = outcomes.success(opening + said, result, parts=outcomes.parts(wording=opening, answer=said))
    outcome.answer = str(next(iter(answers.values())))
    return outcome
