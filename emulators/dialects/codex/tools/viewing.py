"""`view_image`: shows the model a local image."""

import os

from emulators.dialects.codex import images
from emulators.dialects.codex.tools.base import CodexToolRun
from emulators.dialects.codex.validation import struct
from emulators.engine.events import ToolOutcome
from emulators.toolkit.images import media_type
from emulators.toolkit.rust import os_error


class ViewImage(CodexToolRun):
    arguments = struct("ViewImageArgs", {"path": str})
    _data = b""

    def validate(self) -> ToolOutcome | None:
        return None if "output" in self.call.step else super().validate()

    def run(self) -> ToolOutcome:
        path = os.path.normpath(os.path.join(self.session.cwd, self.call.input["path"]))
        if self.policy.sandboxed and self.policy.paths(self.settings.cwd).denies:
            self.session.process.unemulated("a profile's denied paths, for an image", "view_image")
        try:
            self._data = images.read(path)
        except (OSError, ValueError) as error:
            return ToolOutcome(f"unable to locate image at `{path}`: {os_error(error)}", failed=True)
        if not os.path.isfile(path):
            return ToolOutcome(f"image path `{path}` is not a file", failed=True)
        if not (kind := media_type(self._data)):
            return ToolOutcome("unable to process image: invalid or unsupported image data", failed=True)
        self.thread.complete_item({"type": "ImageView", "id": self.call.id, "path": f"file://{path}"})
        return ToolOutcome(native=[images.from_bytes(self._data, kind)])

    def hook_response(self, outcome: ToolOutcome) -> object:
        return [images.from_bytes(self._data, "application/octet-stream")] if self._data else outcome.output
