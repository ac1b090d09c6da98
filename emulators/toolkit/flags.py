"""Reads a command line by a table. Each dialect words a `BadFlag` as its own CLI does."""

from emulators.hints import Container, Mapping

#: What follows a flag: nothing; one value; a value unless a flag comes next; values until a flag comes.
SWITCH, VALUE, OPTIONAL, MANY = "switch", "value", "optional", "many"


class BadFlag(Exception):
    """`problem` is "unknown", "missing" (its value) or "unwanted" (a value for a switch)."""

    def __init__(self, problem: str, word: str, name: str = "") -> None:
        super().__init__(problem, word)
        self.problem = problem
        #: As it was typed, and by its first name in the table.
        self.word = word
        self.name = name


class Arguments:
    """Flags are looked up by their first name in the table."""

    def __init__(self) -> None:
        self.flags: dict[str, list[str]] = {}
        self.words: list[str] = []
        #: The subcommand that ended the reading, and all that follows it.
        self.rest: list[str] = []

    def __contains__(self, name: str) -> bool:
        return name in self.flags

    def get(self, name: str) -> str | None:
        """The last value given."""
        values = self.flags.get(name)
        return values[-1] if values else None

    def all(self, name: str) -> list[str]:
        return self.flags.get(name, [])

    def listed(self, name: str) -> list[str]:
        """The items of all its values, which commas separate."""
        return [item.strip() for value in self.all(name) for item in value.split(",") if item.strip()]


def parse(
    argv: list[str],
    table: Mapping[str, str],
    *,
    commands: Container[str] = (),
    equals: bool = True,
    clusters: bool = True,
    dashed_values: bool = True,
) -> Arguments:
    """`table` maps a flag's names, joined by spaces, to what follows it.

    `equals` allows `--flag=value`, `clusters` allows `-ab` and `-fVALUE`, and `dashed_values` lets a required
    value start with a dash. A first word that is in `commands` ends the reading.
    """
    known = {name: (names.split()[0], takes) for names, takes in table.items() for name in names.split()}
    found, left = Arguments(), argv[::-1]
    while left:
        word = left.pop()
        if word == "--":
            found.words += left[::-1]
            break
        if not _is_flag(word):
            if word in commands and not found.words:
                found.rest = [word, *left[::-1]]
                break
            found.words.append(word)
            continue
        flag, attached = word, None
        if equals and word.startswith("--") and "=" in word:
            flag, _, attached = word.partition("=")
        elif clusters and word not in known and word[:2] in known and word[2:] != "-":
            flag = word[:2]
            if known[flag][1] == SWITCH:
                left.append(f"-{word[2:]}")
            else:
                attached = word[2:].removeprefix("=")
        if flag not in known:
            raise BadFlag("unknown", word)
        name, takes = known[flag]
        values = found.flags.setdefault(name, [])
        if attached is not None:
            if takes == SWITCH:
                raise BadFlag("unwanted", word, name)
            values.append(attached)
        elif takes == OPTIONAL:
            if left and not _is_flag(left[-1]):
                values.append(left.pop())
        elif takes != SWITCH:
            if not left or (_is_flag(left[-1]) and not dashed_values):
                raise BadFlag("missing", word, name)
            values.append(left.pop())
            while takes == MANY and left and not _is_flag(left[-1]):
                values.append(left.pop())
    return found


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"
