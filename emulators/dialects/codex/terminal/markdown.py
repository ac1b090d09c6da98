"""A reply's Markdown as codex shows it: the marks of emphasis and code go, and blocks are set apart."""

import re

from emulators.protocols.terminal.text import CONTROLS, width, wrapped

FENCE = re.compile(r"\s*(```|~~~)")
ITEM = re.compile(r"(\s*)(?:[-*+]|(\d{1,9})[.)]) +")
RULE = re.compile(r" {0,3}([-*_])( *\1){2,} *$")
INLINE = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])|(?P<ticks>`{1,3})(?P<code>[^`]{1,2000})(?P=ticks)"
    r"|\[(?P<label>[^\[\]]{1,500})\]\((?P<url>[^()\s]{1,2000})\)"
    r"|(?P<mark>\*{1,3}|~~)(?P<marked>[^\s*~](?:.{0,500}?[^\s*])??)(?P=mark)"
    r"|(?<!\w)(?P<line>_{1,2})(?P<underlined>[^\s_](?:.{0,500}?[^\s_])??)(?P=line)(?!\w)"
)


def plain(text: str) -> str:
    return INLINE.sub(_unmarked, text)


def _unmarked(found: re.Match[str]) -> str:
    if found["url"]:
        return f"{plain(found['label'])} ({found['url']})"
    return found["escaped"] or found["code"] or plain(found["marked"] or found["underlined"])


def rendered(text: str, columns: int) -> list[str]:
    rows: list[str] = []
    before, in_code = "", False
    for line in CONTROLS.sub("", text.replace("\t", "    ")).split("\n"):
        if FENCE.match(line):
            in_code, before = not in_code, "blank"
            continue
        kind, prefix, content = ("code", "", line) if in_code else _parsed(line)
        if kind == "text" and before in ("item", "quote"):
            kind, prefix = before, "  " if before == "item" else "> "
        if kind != "blank":
            rows += [""] if rows and (kind != before or kind == "heading") else []
            rows += wrapped(content, columns, prefix, prefix if kind == "quote" else " " * width(prefix))
        before = kind
    return rows


def _parsed(line: str) -> tuple[str, str, str]:
    """The kind of a line's block, what goes before its text, and that text."""
    if not line.strip():
        return "blank", "", ""
    if RULE.match(line):
        return "heading", "", "———"
    if item := ITEM.match(line):
        indent = "    " * min((len(item[1]) + 2) // 4, 8)
        return "item", indent + (f"{item[2]}. " if item[2] else "• "), plain(line[item.end() :])
    if line.startswith(">"):
        return "quote", "> ", plain(line[1:].strip())
    return "heading" if re.match(r"#{1,6} ", line) else "text", "", plain(line.strip())
