"""Finds an event by its fields, at a cost that does not grow with the journal."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

#: These match by containing what is wanted, as in `when`. All other fields match by being equal.
TEXT_FIELDS = ("prompt", "text", "output", "message")
#: Up to this many events, reading them all is cheaper than indexing them.
FEW = 100
Fields = Mapping[str, object]


class EventIndex:
    def __init__(self) -> None:
        self._by_kind: dict[object, list[Fields]] = defaultdict(list)
        self._seen = 0
        #: For each kind and field that was asked about: how many events are indexed, and those that have each key.
        self._indexed: dict[tuple[str, str], int] = defaultdict(int)
        self._by_key: dict[tuple[str, str], dict[Hashable, list[Fields]]] = defaultdict(lambda: defaultdict(list))

    def first(self, journal: Sequence[Fields], kind: str, fields: Fields) -> Fields | None:
        """Returns the first such event. The journal may only have grown since the last call."""
        for event in journal[self._seen :]:
            self._by_kind[event["event"]].append(event)
        self._seen = len(journal)
        events = candidates = self._by_kind[kind]
        for name, wanted in fields.items() if len(events) > FEW else ():
            by_key = self._by_key[kind, name]
            for event in events[self._indexed[kind, name] :]:
                for key in _keys(name, event.get(name)):
                    by_key[key].append(event)
            self._indexed[kind, name] = len(events)
            candidates = min([candidates, *(by_key[key] for key in _keys(name, wanted))], key=len)
        return next((one for one in candidates if all(_matches(one, *field) for field in fields.items())), None)


def _keys(name: str, value: object) -> set[Hashable]:
    """An event can match only if it has all the keys of what is wanted. A text's keys are its runs of three letters."""
    if name in TEXT_FIELDS:
        return set(zip(value, value[1:], value[2:], strict=False)) if isinstance(value, str) else set()
    return {value} if isinstance(value, str | int | float | None) else set()


def _matches(event: Fields, name: str, wanted: object) -> bool:
    if name in TEXT_FIELDS and isinstance(wanted, str):
        return wanted in str(event.get(name, ""))
    return event.get(name) == wanted
