"""What opencode takes as config. It refuses a value of the wrong type, and drops a key that it does not know."""

from emulators.dialects.opencode.decoding import Bounded, Either, Pair, Patterned
from emulators.hints import Json

POSITIVE, COUNT = Bounded(1), Bounded(0)
TEXTS = {"*": str}


def optional(notation: object, keys: str) -> Json:
    return {f"{key}?": notation for key in keys.split()}


ACTION = Either("ask", "allow", "deny", name="PermissionActionConfig")
RULE = Either(ACTION, {"*": ACTION}, name="PermissionRuleConfig")
PERMISSIONS = {
    **optional(RULE, "read edit glob grep list bash task external_directory"),
    **optional(ACTION, "todowrite question webfetch websearch"),
    "lsp?": RULE,
    "doom_loop?": ACTION,
    "skill?": RULE,
    "*": RULE,
}
HEX_COLOR = Patterned("^#[0-9a-fA-F]{6}$")
MODE = Either("subagent", "primary", "all")
AGENT = {
    **optional(str, "model variant"),
    **optional(float, "temperature top_p"),
    "prompt?": str,
    "tools?": {"*": bool},
    "disable?": bool,
    "description?": str,
    "mode?": MODE,
    "hidden?": bool,
    "options?": dict,
    "color?": Either(HEX_COLOR, Either("primary", "secondary", "accent", "success", "warning", "error", "info")),
    **optional(POSITIVE, "steps maxSteps"),
    "permission?": Either(ACTION, PERMISSIONS),
    "*": object,
}
COMMAND = {"template": str, **optional(str, "description agent model variant"), "subtask?": bool}
OAUTH = {**optional(str, "clientId clientSecret scope"), "callbackPort?": POSITIVE, "redirectUri?": str}
LOCAL_SERVER = {"type": "local", "command": [str], "cwd?": str, "environment?": TEXTS}
REMOTE_SERVER = {"type": "remote", "url": str, "enabled?": bool, "headers?": TEXTS}
MCP_SERVER = Either(
    LOCAL_SERVER | {"enabled?": bool, "timeout?": POSITIVE},
    REMOTE_SERVER | {"oauth?": Either(Either(OAUTH, name="McpOAuthConfig"), False), "timeout?": POSITIVE},
)
RATES = {"input": float, "output": float, **optional(float, "cache_read cache_write")}
REASONING_FIELD = Either(Either("reasoning", "reasoning_content", "reasoning_text"), str)
MODEL = {
    **optional(str, "id name family release_date"),
    **optional(bool, "attachment reasoning"),
    "reasoning_options?": [dict],
    **optional(bool, "temperature tool_call"),
    "interleaved?": Either(bool, REASONING_FIELD, {"field": REASONING_FIELD}),
    "cost?": RATES | {"context_over_200k?": RATES},
    "limit?": {"context": float, "input?": float, "output": float},
    "modalities?": optional([Either("text", "audio", "image", "video", "pdf")], "input output"),
    "experimental?": bool,
    "status?": Either("alpha", "beta", "deprecated", "active"),
    "provider?": optional(str, "npm api"),
    "options?": dict,
    "headers?": TEXTS,
    "variants?": {"*": {"disabled?": bool, "*": object}},
}
PROVIDER = {
    **optional(str, "api name"),
    "env?": [str],
    **optional(str, "id npm"),
    **optional([str], "whitelist blacklist"),
    "options?": {
        **optional(str, "apiKey baseURL enterpriseUrl"),
        "setCacheKey?": bool,
        **optional(Either(POSITIVE, False), "timeout headerTimeout chunkTimeout"),
        "*": object,
    },
    "models?": {"*": MODEL},
}
LISTENING = {"port?": POSITIVE, "hostname?": str, "mdns?": bool, "mdnsDomain?": str, "cors?": [str]}
DESCRIBED = {"description?": str, "hidden?": bool}
REFERENCE = Either(str, {"repository": str, "branch?": str} | DESCRIBED, {"path": str} | DESCRIBED)
FORMATTER = {"disabled?": bool, "command?": [str], "environment?": TEXTS, "extensions?": [str]}
LANGUAGE_SERVER = {"command": [str], "extensions?": [str], "disabled?": bool, "env?": TEXTS, "initialization?": dict}
IMAGE = {"auto_resize?": bool, **optional(POSITIVE, "max_width max_height max_base64_bytes")}
ATTACHMENT = Either({"image?": Either(IMAGE, name="ImageAttachmentConfig")}, name="AttachmentConfig")
#: The keys are in the order in which opencode reports their errors.
SETTINGS = {
    **optional(str, "$schema shell"),
    "logLevel?": Either("DEBUG", "INFO", "WARN", "ERROR", name="LogLevel"),
    "server?": Either(LISTENING, name="ServerConfig"),
    "command?": {"*": COMMAND},
    "skills?": optional([str], "paths urls"),
    **optional({"*": REFERENCE}, "references reference"),
    "watcher?": {"ignore?": [str]},
    "snapshot?": bool,
    "plugin?": [Either(str, Pair(str, dict))],
    "share?": Either("manual", "auto", "disabled"),
    "autoshare?": bool,
    "autoupdate?": Either(bool, "notify"),
    **optional([str], "disabled_providers enabled_providers"),
    **optional(str, "model small_model default_agent"),
    "subagent_depth?": COUNT,
    "username?": str,
    "mode?": {**optional(AGENT, "build plan"), "*": AGENT},
    "agent?": {**optional(AGENT, "plan build general explore title summary compaction"), "*": AGENT},
    "provider?": {"*": Either(PROVIDER, name="ProviderConfig")},
    "mcp?": {"*": Either(MCP_SERVER, {"enabled": bool})},
    "formatter?": Either(bool, {"*": FORMATTER}),
    "lsp?": Either(bool, {"*": Either({"disabled": True}, LANGUAGE_SERVER)}),
    "instructions?": [str],
    "layout?": Either("auto", "stretch", name="LayoutConfig"),
    "permission?": Either(ACTION, PERMISSIONS),
    "tools?": {"*": bool},
    "attachment?": ATTACHMENT,
    "enterprise?": {"url?": str},
    "tool_output?": optional(POSITIVE, "max_lines max_bytes"),
    "compaction?": optional(bool, "auto prune") | optional(COUNT, "tail_turns preserve_recent_tokens reserved"),
    "experimental?": {
        **optional(bool, "disable_paste_summary batch_tool openTelemetry"),
        "primary_tools?": [str],
        "continue_loop_on_deny?": bool,
        "mcp_timeout?": POSITIVE,
        "policies?": [{"action": Either("provider.use"), "effect": Either("allow", "deny"), "resource": str}],
    },
}
CONFIG = Either(SETTINGS, name="Config")
