import pytest

from emulators.errors import ScriptError
from emulators.script.compiler import compile_script


@pytest.fixture
def compiled(tmp_path):
    """The plan of a script with this content."""

    def compiled(content, name="s.yaml"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return compile_script(str(path))

    return compiled


@pytest.fixture
def refusal(compiled, tmp_path):
    """The error for a script with this content, from the file's name on."""

    def refusal(content, name="s.yaml"):
        with pytest.raises(ScriptError) as caught:
            compiled(content, name)
        return str(caught.value).removeprefix(f"{tmp_path}/")

    return refusal
