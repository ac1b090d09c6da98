"""What is said about a configuration: codex's own warnings, and the notices for what is not emulated."""

from emulators.dialects.codex.features import ALIASES, FEATURES
from emulators.dialects.codex.layers import CodexConfig, ConfigLayer
from emulators.dialects.codex.surface_settings import CHECKED_ON_USE, FEATURE_FLAGS, RECOGNIZED, SETTINGS
from emulators.engine.process import Process
from emulators.hints import Json

SHOWN_KEYS = 3
LEGACY_LANDLOCK = {
    "summary": "`[features].use_legacy_landlock` is deprecated and will be removed soon.",
    "details": "Remove this setting to stop opting into the legacy Linux sandbox behavior.",
}


def record_gaps(process: Process, config: CodexConfig) -> None:
    for layer in config.layers:
        values = {key: value for key, value in layer.values.items() if key not in CHECKED_ON_USE}
        process.check_surface(SETTINGS, values, layer.where)
        given = {ALIASES.get(name, name): value for name, value in layer.values.get("features", {}).items()}
        changed = [name for name, value in given.items() if name not in FEATURES or value != FEATURES[name][1]]
        process.check_surface(FEATURE_FLAGS, changed, layer.where)


def record_use(process: Process, config: CodexConfig, key: str) -> None:
    """Journals the gaps of one of `CHECKED_ON_USE`, now that it would act."""
    for layer in config.layers:
        process.check_surface(SETTINGS, {key: layer.values.get(key)}, layer.where)


def unrecognized(layer: ConfigLayer) -> list[str]:
    return sorted(RECOGNIZED.gaps(layer.values))


def warnings(config: CodexConfig) -> list[str]:
    """What codex warns of as it starts, and again for each thread."""
    found = [
        f"Ignored unsupported project-local config keys in {layer.path}: {', '.join(layer.dropped)}."
        for layer in config.layers
        if layer.dropped
    ]
    if any("multi_agent" in one.values.get("features", {}) for one in config.layers if one.source != "sessionFlags"):
        found.append("`[features].multi_agent` is deprecated.")
    lines = sorted(f"{_label(layer)}: `{key}` is ignored." for layer in config.layers for key in unrecognized(layer))
    if lines:
        count = f"{len(lines)} unrecognized configuration setting{'s' if len(lines) > 1 else ''}"
        rest = [f"... and {len(lines) - SHOWN_KEYS} more ignored settings."] if len(lines) > SHOWN_KEYS else []
        found.append("\n  ".join([f"Codex is ignoring {count}.", *lines[:SHOWN_KEYS], *rest]))
    if config.has_roles:
        from emulators.dialects.codex.roles import AgentRoles

        found += AgentRoles(config).warnings
    return found


def deprecations(config: CodexConfig) -> list[Json]:
    found = []
    for name in sorted(config.get("features", ()), key=_notice_order):
        if name == "use_legacy_landlock":
            found.append(LEGACY_LANDLOCK)
        elif name.startswith("web_search") and (_has_own_notice(name) or name in ALIASES):
            summary = f"`[features].{name}` is deprecated because web search is enabled by default."
            found.append({"summary": summary, "details": "Set `web_search` instead."})
        elif name in ALIASES:
            summary = f"`[features].{name}` is deprecated. Use `[features].{ALIASES[name]}` instead."
            found.append({"summary": summary, "details": f"Enable it with `--enable {ALIASES[name]}`."})
    return found


def unstable_features(config: CodexConfig) -> list[str]:
    on = [name for name, value in config.get("features", {}).items() if value is True and name in FEATURES]
    unstable = sorted(name for name in on if FEATURES[name][0] == "under development")
    quiet = config.get("suppress_unstable_features_warning")
    return [f"Under-development features enabled: {', '.join(unstable)}."] if unstable and not quiet else []


def _has_own_notice(feature: str) -> bool:
    return feature in ("use_legacy_landlock", "web_search_cached", "web_search_request")


def _notice_order(feature: str) -> str:
    """codex sorts a feature that has a deprecation notice of its own by its whole key."""
    return f"features.{feature}" if _has_own_notice(feature) else feature


def _label(layer: ConfigLayer) -> str:
    return "session-flags" if layer.source == "sessionFlags" else f"{layer.source} ({layer.path})"
