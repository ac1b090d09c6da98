"""The commands that copilot refuses whatever is allowed: one that could end it, and one with a risky expansion."""

import os
import re

from emulators.toolkit.shell import CommandLine, ShellWord, SimpleCommand

#: Words that may stand before the program: variables, options, numbers, and programs that run another.
BEFORE_PROGRAM = re.compile(
    r"(?s)\w+=.*|-.*|\d\S*|builtin|command|env|exec|ionice|nice|nohup|setsid|stdbuf|sudo|time|timeout|xargs"
)
RISKY_EXPANSION = re.compile(r"\$\{(!|\w+:?=|[^}]*(@P\}|\$\())")
NEEDS_PID = "must specify at least one numeric PID. Usage: kill <PID> or kill -9 <PID>"


def reason(line: CommandLine) -> str | None:
    for command in line.commands:
        if not _is_substituted(command) and (why := _kill_problem(command)):
            return f"Command not executed. {why}"
    words = (word for command in line.commands for _, role, word in command.tokens if role == "word")
    has_backticks = any("`" in statement.inside for statement in line.statements)
    if has_backticks or any(RISKY_EXPANSION.search(_expandable(word)) for word in words):
        return "Command blocked: contains dangerous shell expansion patterns"
    return None


def is_unsure(line: CommandLine) -> bool:
    """copilot splits a line roughly, so it may find a `kill` in a comment or a substitution."""
    in_comment = any(text.startswith("#") and "kill" in text.lower() for _, text, _ in line.operators)
    return in_comment or any(_is_substituted(command) and _kill_problem(command) for command in line.commands)


def _is_substituted(command: SimpleCommand) -> bool:
    return any(bracket != "(" for bracket in command.inside)


def _kill_problem(command: SimpleCommand) -> str | None:
    words = [word.typed for _, role, word in command.tokens if role == "word"]
    program = next((word for word in words if not BEFORE_PROGRAM.fullmatch(word)), "").lower()
    if not command.assignments:  # after one, copilot misses a program that is named by its path
        program = os.path.basename(program)
    if program in ("pkill", "killall"):
        return f"The '{program}' command is not allowed."
    if program == "kill" and not re.search(r"(?is)kill.*\s[1-9]\d*(?![^\s)])", " ".join(words)):
        return f"The 'kill' command {NEEDS_PID}"
    return None


def _expandable(word: ShellWord) -> str:
    """The word without what quotes protect, and without the insides of a `$(...)`, which are commands of their own."""
    pieces = []
    for kind, text in word.parts:
        if kind.endswith("expansion"):
            pieces.append("$(" if text.startswith(("$(", "<(", ">(")) else text)
        elif kind in ("plain", "double"):
            pieces.append(text.replace("$", "") if "\\$" in word.typed else text)
    return "".join(pieces)
