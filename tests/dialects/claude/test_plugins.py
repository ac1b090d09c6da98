import json

from tests import wire


def test_a_marketplace_at_a_relative_path_gets_a_notice(agentemu):
    """The real claude runs its plugins' hooks only from the second start in a home."""
    shop = {"source": {"source": "directory", "path": "./shop"}}
    settings = {"extraKnownMarketplaces": {"shop": shop}, "enabledPlugins": {"guard@shop": True}}
    listing = {"name": "shop", "plugins": [{"name": "guard", "source": "./"}]}
    files = {".claude/settings.json": settings, "shop/.claude-plugin/marketplace.json": listing}
    agentemu.workspace({name: json.dumps(value) for name, value in files.items()})
    agentemu.script({"trusted": True, "default": {"reply": "ok"}})
    wire.one_shot("claude")
    (notice,) = agentemu.unemulated
    assert "marketplace at a relative path" in notice.message
