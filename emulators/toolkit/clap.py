"""Reads a command line, and refuses a wrong one in the words of Rust's library clap."""

from emulators.errors import Refusal
from emulators.hints import Container, Mapping, Sequence
from emulators.toolkit import flags
from emulators.toolkit.flags import Arguments


class ClapParser:
    """`table` is as for `flags.parse`. `values` has the name that messages give each flag's value."""

    def __init__(self, table: Mapping[str, str], values: Mapping[str, str], status: int, usage: str = "") -> None:
        self._table, self._values, self._status = table, values, status
        self._usage = f"\n\nUsage: {usage}" if usage else ""

    def parse(self, argv: list[str], commands: Container[str]) -> Arguments:
        try:
            return flags.parse(argv, self._table, commands=commands, dashed_values=False)
        except flags.BadFlag as bad:
            if bad.problem == "missing":
                raise self.refusal(f"a value is required for '{self.shown(bad.name)}' but none was supplied") from None
            raise self.refusal(f"unexpected argument '{bad.word}' found{self._usage}") from None

    def check_choice(self, flag: str, value: str | None, choices: Sequence[str]) -> None:
        if value is not None and value not in choices:
            possible = f"[possible values: {', '.join(choices)}]"
            raise self.refusal(f"invalid value '{value}' for '{self.shown(flag)}'\n  {possible}")

    def shown(self, flag: str) -> str:
        return f"{flag} <{self._values.get(flag, 'text')}>"

    def refusal(self, problem: str) -> Refusal:
        return Refusal(f"error: {problem}\n\nFor more information, try '--help'.", self._status)
