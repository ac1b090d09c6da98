"""The parameters that several requests share, as schemas."""

from emulators.dialects.codex.validation import I64
from emulators.protocols.notation import schema, tagged

U32 = schema(I64, minimum=0, title="u32")
PATH = schema(str, pattern="^/", title="path string")
THREAD = {"threadId": str}
ANY_THREAD = {"threadId?": str}
PAGE = {"cursor?": str, "limit?": U32}
SORTED_PAGE = PAGE | {"sortDirection?": ("asc", "desc")}
_NETWORK = {"networkAccess?": bool}
_POLICIES = tagged(
    null_optionals=True,
    dangerFullAccess={},
    readOnly=_NETWORK,
    externalSandbox={"networkAccess?": ("restricted", "enabled")},
    workspaceWrite={"writableRoots?": [str], **_NETWORK, "excludeTmpdirEnvVar?": bool, "excludeSlashTmp?": bool},
)
SANDBOX_POLICY = schema(_POLICIES, title="internally tagged enum SandboxPolicyDeserialize")
