"""Reads a `.rules` file: the functions that it may call, and the checks on what they are given."""

import inspect
import os
import shlex
from collections.abc import Callable

from emulators.dialects.codex.permissions import starlark
from emulators.dialects.codex.permissions.rules import DECISIONS, CommandRules
from emulators.dialects.codex.permissions.starlark import StarlarkError, type_name
from emulators.hints import Any, Json
from emulators.runtime import timelimit

PROTOCOLS = ("http", "https", "socks5_tcp", "socks5_udp")


class BadRules(Exception):
    """A file cannot be used. `span` is the first line and column and the last; `kind` is "error" or "example"."""

    def __init__(self, path: str, message: str, span: tuple[int, ...], kind: str) -> None:
        super().__init__(f"error: {message}" if kind == "error" else message)
        self.path, self.span = path, span
        self.details = f"starlark error: {self}" if kind == "error" else message


def read(path: str, text: str, rules: CommandRules, unemulated: Callable[[str, str], None]) -> None:
    """Adds the file's rules. Raises BadRules."""
    try:
        found = timelimit.call(lambda: _RuleFile(rules.hosts).evaluate(text))
    except timelimit.SearchTimeout as timeout:
        found = {"gaps": [f"a rules file that {timeout}"]}
    for gap in found.get("gaps", ()):
        unemulated(gap, path)
    if "error" in found:
        raise BadRules(path, *found["error"])
    rules.prefixes += [rule | {"source": path} for rule in found.get("prefixes", ())]
    rules.hosts |= found.get("hosts", {})


class _RuleFile:
    def __init__(self, hosts: dict[str, list[str]]) -> None:
        self._rules = CommandRules([], dict(hosts))
        self._gaps: list[str] = []
        self._places: list[tuple[int, ...]] = []
        #: For each rule: its place, itself, and the commands that it must and must not match.
        self._examples: list[tuple[tuple[int, ...], list[Json], list[list[str]], list[list[str]]]] = []

    def evaluate(self, text: str) -> Json:
        functions = (self.prefix_rule, self.host_executable, self.network_rule)
        try:
            starlark.run(text, {one.__name__: _type_checked(one) for one in functions}, self._places.append)
        except StarlarkError as error:
            return {"error": (str(error), error.span, "error")}
        except (starlark.UnsupportedStarlark, RecursionError) as error:
            return {"gaps": [f"Starlark's `{error}`, so this file's rules are left out"]}
        for span, prefixes, wanted, unwanted in self._examples:
            rule = CommandRules(prefixes, self._rules.hosts)
            if wrong := [words for words in unwanted if rule.matches(words)]:
                return {"error": (f"expected example to not match rule: {shlex.join(wrong[0])}", span, "example")}
            if wrong := [words for words in wanted if not rule.matches(words)]:
                message = f"expected every example to match at least one rule: {shlex.join(wrong[0])}"
                return {"error": (message, span, "example")}
        return {"prefixes": self._rules.prefixes, "hosts": self._rules.hosts, "gaps": self._gaps}

    def prefix_rule(
        self,
        pattern: list[Any],
        decision: str = "allow",
        match: list[Any] | None = None,
        not_match: list[Any] | None = None,
        justification: str | None = None,
        canonical_matching: bool = False,
    ) -> None:
        _check_verdict(decision, DECISIONS, justification)
        if not pattern:
            raise StarlarkError("invalid pattern element: pattern cannot be empty")
        if canonical_matching:
            self._gaps.append("canonical_matching in a rule")
        first, *rest = map(_alternatives, pattern)
        rules = [
            {"pattern": [[name], *rest], "decision": decision, "justification": justification, "source": ""}
            for name in first
        ]
        self._rules.prefixes += rules
        self._examples.append((self._places[-1], rules, _commands(match or []), _commands(not_match or [])))

    def host_executable(self, name: str, paths: list[Any]) -> None:
        if not name or "/" in name:
            raise StarlarkError(f"invalid rule: host_executable name must be a bare executable name (got {name})")
        for path in paths:
            if not os.path.isabs(path):
                raise StarlarkError(f"invalid rule: host_executable paths must be absolute (got {path})")
            if os.path.basename(path) != name:
                raise StarlarkError(f"invalid rule: host_executable path `{path}` must have basename `{name}`")
        self._rules.hosts[name] = [os.path.normpath(path) for path in paths]

    def network_rule(self, host: str, protocol: str, decision: str, justification: str | None = None) -> None:
        """It is only checked: it acts through codex's proxy, which is off by default."""
        if protocol not in (*PROTOCOLS, "https_connect", "http-connect"):
            known = ", ".join(PROTOCOLS)
            raise StarlarkError(f"invalid rule: network_rule protocol must be one of {known} (got {protocol})")
        _check_verdict(decision, (*DECISIONS, "deny"), justification)
        if not host.strip() or any(char in host.strip() for char in "*/?# "):
            raise StarlarkError(f"invalid rule: network_rule host must be one host's name (got {host})")


def _type_checked(function: Callable[..., None]) -> Callable[..., None]:
    """Holds a call's arguments to the function's annotations. None is only a default, and may not be given."""
    signature = inspect.signature(function)

    def call(*values: object, **named: object) -> None:
        if extra := [name for name in named if name not in signature.parameters]:
            raise StarlarkError(f"Found `{extra[0]}` extra named parameter(s) for call to {function.__name__}")
        given = signature.bind_partial(*values, **named).arguments
        for name, parameter in signature.parameters.items():
            if name not in given and parameter.default is parameter.empty:
                raise StarlarkError(f"Missing parameter `{name}` for call to `{function.__name__}`")
            wanted = inspect.formatannotation(parameter.annotation).partition("[")[0].removesuffix(" | None")
            if name in given and type(given[name]).__name__ != wanted:
                raise StarlarkError(f"Type of parameter `{name}` doesn't match, expected `{wanted}`")
        function(**given)

    return call


def _check_verdict(decision: str, known: tuple[str, ...], justification: str | None) -> None:
    if decision not in known:
        raise StarlarkError(f"invalid decision: {decision}")
    if justification is not None and not justification.strip():
        raise StarlarkError("invalid rule: justification cannot be empty")


def _alternatives(element: object) -> list[str]:
    words: list[Any] = list(element) if isinstance(element, list) else [element]
    if not words:
        raise StarlarkError("invalid pattern element: pattern alternatives cannot be empty")
    if wrong := [type_name(word) for word in words if not isinstance(word, str)]:
        wanted = "alternative must be a string" if words == element else "element must be a string or list of strings"
        raise StarlarkError(f"invalid pattern element: pattern {wanted} (got {wrong[0]})")
    return words


def _commands(examples: list[Any]) -> list[list[str]]:
    commands = []
    for example in examples:
        try:
            words = shlex.split(example) if isinstance(example, str) else example
        except ValueError:
            raise StarlarkError("invalid example: example string has invalid shell syntax") from None
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise StarlarkError("invalid example: example must be a string or list of strings")
        if not words:
            raise StarlarkError(f"invalid example: example cannot be an empty {type_name(example)}")
        commands.append(words)
    return commands
