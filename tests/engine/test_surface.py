import pytest

from emulators.engine.surface import SurfaceSection

SETTINGS = SurfaceSection(
    "setting",
    emulated="env servers.*.command servers.*.type=stdio hooks.*.run",
    inert="theme sandbox.enabled=false servers.*.title",
    not_emulated="sandbox.enabled=true remote remote.port",
)


@pytest.mark.parametrize(
    ("found", "gaps"),
    [
        ({"env": {"ANY": {"thing": 1}}, "theme": "dark", "unset": None, "sandbox": {"enabled": False}}, []),
        ({"unlisted": False, "remote": {"port": 1}}, ["unlisted", "remote"]),
        ({"sandbox": {"enabled": True, "depth": 2}}, ["sandbox.enabled=true", "sandbox.depth"]),
        ({"servers": {"a.b": {"command": "x", "type": "stdio"}, "c": {"type": "ws", "title": ""}}}, ["servers.c.type"]),
        ({"hooks": {"Stop": [{"run": "x", "late": 1}, {"late": 2}]}}, ["hooks.Stop.late"]),
        ({"servers": "not an object"}, ["servers"]),
        (["theme", "env", "remote", "other"], ["remote", "other"]),
    ],
)
def test_gaps(found, gaps):
    assert SETTINGS.gaps(found) == gaps
