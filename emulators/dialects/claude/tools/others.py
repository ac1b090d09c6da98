"""The tools for a structured answer and for a question to the user."""

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.tools import outcomes
from emulators.dialects.claude.validation import answer_issue
from emulators.engine.events import Call, ToolOutcome


def structured_output(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    from emulators.dialects.claude.output_schema import answer_errors

    if problems := answer_errors(call.input, agent.session.schema or {}):
        agent.app.turn.invalid_answers += 1
        return outcomes.error(f"Output does not match required schema: {', '.join(map(answer_issue, problems))}")
    agent.app.turn.answer, text = call, "Structured output provided successfully"
    outcome = outcomes.success(text, text)
    outcome.final = True
    return outcome


def ask_user(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    """Reports the answers, which the client has put into the input when it allowed the call."""
    answers = call.input["answers"] if isinstance(call.input.get("answers"), dict) else {}
    result = {"questions": call.input.get("questions"), "answers": answers}
    if not answers:
        return outcomes.in_parts([("empty", "The user did not answer the questions.")], result)
    parts = [("wording", "Your questions have been answered: ")]
    for index, (question, answer) in enumerate(answers.items()):
        parts += [("wording", ', "' if index else '"'), ("question", question), ("wording", '"="')]
        parts += [("answer", str(answer)), ("wording", '"')]
    outcome = outcomes.in_parts([*parts, ("wording", ".")], result)
    outcome.answer = str(next(iter(answers.values())))
    return outcome
