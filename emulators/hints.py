"""Names for annotations, which cost nothing to import.

`typing` and `collections.abc` would add a third to an emulator's start, and only the type checker needs them. At run
time each name is a placeholder that takes `[...]` and `|`, so use these only in annotations and type aliases.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Generator, Iterable, Iterator, Mapping, Sequence  # noqa: F401
    from typing import IO, Any, Literal, NoReturn  # noqa: F401

    from emulators.state.events import *  # noqa: F403
    from emulators.types import *  # noqa: F403
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return tuple
