"""A CLI's surface: each flag, setting, hook, file and request that it knows, and whether the emulator acts on it.

A dialect lists its sections as `SURFACE` in `surface.py`, and passes what a run meets to `Process.check_surface`.
"""

from emulators.hints import Iterable, Iterator, Json, Literal

#: Inert means that no client, hook or file could tell whether it was given.
Support = Literal["emulated", "inert", "not emulated"]


class SurfaceSection:
    """The names of one kind, such as "flag" or "setting". Whatever is not listed is not emulated.

    Names are separated by white space. A dotted name is a key inside objects and lists of them, where `*` stands
    for any one key. `name=value` is that name with that text, whole number, `true` or `false`. A name with no dotted
    names below it stands for all that it holds. A name in two lists has the class of the later one.
    """

    def __init__(self, kind: str, *, emulated: str = "", inert: str = "", not_emulated: str = "") -> None:
        self.kind = kind
        self._listed: dict[Support, str] = {"emulated": emulated, "inert": inert, "not emulated": not_emulated}
        self._names: dict[str, Support] = {}
        self._parents: set[str] = set()

    @property
    def names(self) -> dict[str, Support]:
        if not self._names:
            self._names = {name: support for support, text in self._listed.items() for name in text.split()}
        return self._names

    def gaps(self, found: Json | Iterable[str]) -> list[str]:
        """Of these names, or of this object's keys at every depth, those that are not emulated."""
        if not isinstance(found, dict):
            return [name for name in found if self.names.get(name, "not emulated") == "not emulated"]
        if found and not self._parents:
            keys = [name.partition("=")[0] for name in self.names]
            self._parents = {"", *(key[:end] for key in keys for end, char in enumerate(key) if char == ".")}
        return list(dict.fromkeys(self._gaps_inside(found, "", "")))

    def _gaps_inside(self, holder: Json, listed_as: str, shown_as: str) -> Iterator[str]:
        for key, value in holder.items():
            shown = f"{shown_as}{key}"
            for item in value if isinstance(value, list) else [value]:
                if item is not None:
                    yield from self._gaps_of(item, [f"{listed_as}{key}", f"{listed_as}*"], shown)

    def _gaps_of(self, value: object, candidates: list[str], shown: str) -> Iterator[str]:
        text = str(value).lower() if isinstance(value, int) else value if isinstance(value, str) else None
        for name in candidates:
            if support := self.names.get(f"{name}={text}"):
                if support == "not emulated":
                    yield f"{shown}={text}"
                return
            if name in self._parents and isinstance(value, dict) and self.names.get(name) != "not emulated":
                yield from self._gaps_inside(value, f"{name}.", f"{shown}.")
                return
            if name in self.names:
                if self.names[name] == "not emulated":
                    yield shown
                return
        yield shown
