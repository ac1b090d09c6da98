"""Puts the arguments that a skill or a command is given into its text."""

import re
import shlex


def filled(body: str, arguments: str, names: list[str]) -> str:
    """`names` stand for the arguments in order. A number with no argument stays, and a backslash keeps a `$`."""
    try:
        words = shlex.split(arguments)
    except ValueError:
        words = arguments.split()
    named = "".join(rf"|{re.escape(name)}(?![\[\w])" for name in names if name and not name.isdecimal())
    is_used = False

    def value_of(found: re.Match[str]) -> str:
        nonlocal is_used
        index = found[3] or found[4]
        if found[1] or (index and int(index) >= len(words)):
            return f"${found[2]}"
        is_used = True
        if found[2] == "ARGUMENTS":
            return arguments
        return "".join(words[int(index) if index else names.index(found[2]) :][:1])

    text = re.sub(rf"(\\)?\$(ARGUMENTS\[(\d{{1,9}})\]|(\d{{1,9}})\b|ARGUMENTS{named})", value_of, body)
    return f"{text}\n\nARGUMENTS: {arguments}" if arguments and not is_used else text
