"""Names for annotations, which cost nothing to import.

`typing` and `collections.abc` would add a third to an emulator's start. Annotations are never evaluated (see
`from __future__ import annotations`), so only the type checker needs the real thing. Use these in no other way.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Generator, Iterable, Iterator, Mapping, Sequence  # noqa: F401
    from typing import IO, Any, Literal, NoReturn  # noqa: F401

    from emulators.types import *  # noqa: F403
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return object
