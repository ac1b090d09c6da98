"""Names for annotations.

`typing` costs a third of an interpreter's start, so modules on the start-up path import this one
only under `if TYPE_CHECKING:`, with `TYPE_CHECKING = False` set by hand.
"""

from typing import Any

Json = dict[str, Any]
#: A compiled step and a compiled entry; `emulators.script.plan` gives their keys.
Step = dict[str, Any]
Entry = dict[str, Any]
