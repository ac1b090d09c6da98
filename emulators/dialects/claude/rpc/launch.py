"""`--await-initialize`: the client sends some of its launch options in `initialize`, and not as flags."""

from itertools import chain

from emulators import jsontext
from emulators.dialects.claude import settings
from emulators.hints import Iterator, Json
from emulators.toolkit.flags import Arguments

#: Each field, with the field of the response that says whether it was taken.
RECEIPTS = {
    "managedSettings": "managed_settings_applied",
    "settings": "settings_applied",
    "disallowedTools": "disallowed_tools_applied",
    "additionalDirectories": "additional_directories_applied",
    "mcpServers": "mcp_servers_applied",
    "plugins": "plugins_applied",
}


def read_options(arguments: Arguments, batches: Iterator[list[str]]) -> Iterator[list[str]]:
    """Waits for the first line, and adds its options to the flags. Returns the input, with that line still in it."""
    first = next((lines for lines in batches if any(map(str.strip, lines))), [])
    request = settings.table(settings.parse_object(next(filter(str.strip, first), "")) or {}, "request")
    if request.get("subtype") == "initialize":
        for flag, values in _as_flags(request).items():
            if values:
                arguments.flags.setdefault(flag, []).extend(values)
    return chain([first], batches)


def receipts(arguments: Arguments, request: Json) -> Json:
    return {receipt: "--await-initialize" in arguments for field, receipt in RECEIPTS.items() if field in request}


def _as_flags(request: Json) -> dict[str, list[str]]:
    def encoded(value: Json) -> list[str]:
        return [jsontext.dumps(value)] if value else []

    servers = settings.table(request, "mcpServers")
    return {
        "--managed-settings": encoded(settings.table(request, "managedSettings")),
        "--settings": encoded(settings.table(request, "settings")),
        "--disallowedTools": settings.texts(request.get("disallowedTools")),
        "--add-dir": settings.texts(request.get("additionalDirectories")),
        "--mcp-config": encoded(servers and {"mcpServers": servers}),
        "--plugin-dir": settings.texts([plugin.get("path") for plugin in settings.objects(request.get("plugins"))]),
    }
