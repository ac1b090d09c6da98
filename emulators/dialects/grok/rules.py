"""Permission rules: where they come from, and what each one matches."""

import os
import re
from fnmatch import fnmatchcase
from functools import lru_cache

from emulators.dialects.grok.settings import GrokSettings
from emulators.errors import Refusal
from emulators.hints import Iterator
from emulators.toolkit import search
from emulators.toolkit.config import table
from emulators.toolkit.flags import Arguments

ACTIONS = ("deny", "ask", "allow")
KINDS = {"Bash": "bash", "Read": "read", "Edit": "edit", "Write": "edit", "Grep": "grep", "Glob": "grep"}
KINDS |= {"MCPTool": "mcp", "WebFetch": "webfetch", "WebSearch": "websearch", "*": "any"}


class GrokRule:
    def __init__(self, action: str, kind: str, pattern: str, source: str, text: str) -> None:
        self.action, self.kind, self.source, self.text = action, kind, source, text
        self.pattern = pattern.removesuffix(":*") if kind == "bash" else pattern

    @property
    def denial(self) -> str:
        matching = f' matching "{self.pattern}"' if self.pattern else ""
        return f"Denied by permission policy: deny rule on {self.kind.replace('any', 'any tool')}{matching}"

    def matches(self, kind: str, subject: str, cwd: str) -> bool:
        pattern = self.pattern
        if self.kind not in (kind, "any") or pattern in ("", "*"):
            return self.kind in (kind, "any")
        if kind in ("read", "edit"):
            path = os.path.normpath(os.path.join(cwd, subject))
            paths = {path} if self.action == "allow" else {path, os.path.realpath(path)}
            inside = [one[len(cwd) + 1 :] for one in paths if one.startswith(f"{cwd}/")]
            return any(search.fits(one, f"./{pattern.removeprefix('./')}") for one in (*paths, *inside))
        prefix = f"{pattern.rstrip()} " if self.action == "allow" else pattern  # an allow rule needs the whole word
        return fnmatchcase(subject, pattern) or (kind == "bash" and subject.startswith(prefix))


def parse(action: str, text: str, source: str) -> GrokRule:
    """Raises ValueError."""
    name, bracket, rest = text.strip().partition("(")
    if bracket and not rest.endswith(")"):
        raise ValueError("malformed rule: missing closing parenthesis")
    if name.startswith("mcp__") and not bracket:
        return GrokRule(action, "mcp", name[5:] if re.search(r"__|\*", name[5:]) else f"{name[5:]}__*", source, text)
    if name not in KINDS and bracket:
        raise ValueError(f"unknown tool prefix: {name}")
    if name not in KINDS or name == "*":
        return GrokRule(action, "any", name, source, text)
    return GrokRule(action, KINDS[name], rest[:-1].strip() if rest != "*)" else "", source, text)


def of_flags(arguments: Arguments) -> list[GrokRule]:
    found = []
    for flag in ("--deny", "--allow"):
        for text in (text for value in arguments.all(flag) for text in value.split(",")):
            try:
                found.append(parse(flag[2:], text, flag))
            except ValueError as error:
                raise Refusal(f'Error: {flag} "{text}": {error}') from None
    return found


@lru_cache(maxsize=16)
def in_force(settings: GrokSettings) -> list[GrokRule]:
    return [*of_flags(settings.arguments), *_of_files(settings)]


def _of_files(settings: GrokSettings) -> Iterator[GrokRule]:
    """A rule that is not valid is skipped. So is `rules`, in a file that has the lists of texts."""
    sections = {path: table(config, "permission") for path, config in settings.configs.items()}
    sections |= {path: table(file, "permissions") for path, file in settings.borrowed.items()}
    for path, section in sections.items():
        lists = {key: value for key, value in section.items() if isinstance(value, list)}
        for action, text in ((key, one) for key in ACTIONS for one in lists.get(key, [])):
            try:
                yield parse(action, str(text), path)
            except ValueError:
                continue
        for rule in [] if lists.keys() & set(ACTIONS) else lists.get("rules", []):
            if isinstance(rule, dict):
                action, kind, pattern = (str(rule.get(key, "")) for key in ("action", "tool", "pattern"))
                yield GrokRule(action, kind or "any", pattern, path, f"{action} {kind} {pattern}".strip())


def default_mode(settings: GrokSettings) -> str:
    files = settings.borrowed.values()
    modes = [table(file, "permissions").get("defaultMode") or file.get("defaultMode") for file in files]
    return str(next(filter(None, reversed(modes)), "default"))
