"""A reply's Markdown as the screen shows it: the text, without the marks for headings, emphasis and code."""

import re

INLINE = re.compile(
    r"`([^`]+)`|\*\*(\S(?:[^*]*\S)?)\*\*|(?<![\w*])\*([^\s*](?:[^*]*[^\s*])?)\*(?![\w*])"
    r"|(?<!\w)_{1,2}([^\s_](?:[^_]*[^\s_])?)_{1,2}(?!\w)|\\([!-/:-@\[-`{-~])"
)


def plain(text: str) -> str:
    lines: list[str] = []
    in_code = needs_gap = False
    for line in re.sub(r"\x1b(\[[\d;]*m)?", "", text).strip("\n").split("\n"):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        elif in_code:
            lines += ["", line] if needs_gap else [line]
            needs_gap = False
        elif not line.strip():
            needs_gap = bool(lines)
        else:
            line, is_heading = re.subn(r"^#{1,6} +", "", line)
            line = re.sub(r"^> ?", "▎ ", re.sub(r"^( *)[*+] ", r"\1- ", line))
            line = INLINE.sub(lambda found: found[found.lastindex or 0], line)
            lines += ["", line] if needs_gap else [line]
            needs_gap = bool(is_heading)
    return "\n".join(lines)
