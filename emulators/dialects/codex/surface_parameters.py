"""The part of codex's surface that concerns the parameters of the app server's requests."""

from emulators.engine.surface import SurfaceSection

_SETTINGS = "model cwd serviceTier approvalPolicy approvalsReviewer permissions"
_OPENING = f"{_SETTINGS} sandbox config modelProvider baseInstructions developerInstructions"
_OPENING += " !runtimeWorkspaceRoots !useSearchMcp"
_PROMPT = "threadId input clientUserMessageId additionalContext ~responsesapiClientMetadata"
_PROMPT += " ~responsesapiClientMetadataPatch"
#: A name with `~` is inert, and one with `!` is not emulated. A parameter that is null or false counts as not given.
#: A reviewer that is a model gets its notice when a call needs approval.
BY_REQUEST = {
    "initialize": """
        clientInfo capabilities.experimentalApi capabilities.optOutNotificationMethods
        ~capabilities.explicitGatewayOauth ~capabilities.requestAttestation !capabilities.extensions
        !capabilities.mcpServerOpenaiFormElicitation !capabilities.requiredHumanApproval
    """,
    "thread/start": f"""
        {_OPENING} ephemeral threadSource dynamicTools sessionStartSource historyMode=paginated ~personality
        ~multiAgentMode ~serviceName ~mockExperimentalField !environments !allowProviderModelFallback !daybreakEnabled
        !daybreakProgramPropagationEnrolled !experimentalRawEvents !historyMode !projectId !selectedCapabilityRoots
    """,
    "thread/resume": f"{_OPENING} threadId excludeTurns ~personality !path !history !initialTurnsPage",
    "thread/fork": f"""
        {_OPENING} threadId excludeTurns ephemeral threadSource lastTurnId beforeTurnId !path !attachToSource
        !deferGoalContinuation !experimentalDisablePredictionMcp !experimentalPredictionMode
    """,
    "thread/read": "threadId includeTurns",
    "thread/list": """
        cursor limit sortDirection sortKey archived cwd searchTerm sourceKinds modelProviders originators sectionId
        includedThreadIds excludedThreadIds parentThreadId ancestorThreadId ~useStateDbOnly ~currentAccountOnly
        !attachedToThreadId !includeAttachedThreads !projectId
    """,
    "thread/loaded/list": "cursor limit",
    "thread/turns/list": "threadId cursor limit sortDirection itemsView",
    "thread/items/list": "threadId cursor limit sortDirection turnId !deferOutput",
    "thread/name/set": "threadId name",
    "thread/metadata/update": "threadId gitInfo !projectId !daybreakEnabled",
    "thread/unsubscribe": "threadId",
    "thread/archive": "threadId",
    "thread/unarchive": "threadId",
    "thread/delete": "threadId !savedSideChatIds",
    "thread/revert": "threadId beforeTurnId",
    "thread/inject_items": "threadId items",
    "thread/compact/start": "threadId",
    "thread/goal/set": "threadId objective status tokenBudget ~origin",
    "thread/goal/get": "threadId",
    "thread/goal/clear": "threadId ~origin",
    "thread/attachment/add": "threadId attachmentType identityKey payload",
    "thread/attachment/remove": "threadId attachmentType identityKey",
    "thread/attachment/list": "threadId cursor limit",
    "thread/attachmentOwner/list": "attachmentType identityKey archived cursor limit",
    "thread/section/move": "threadId sectionId beforeThreadId",
    "threadSection/list": "cursor limit",
    "threadSection/create": "name appearance",
    "threadSection/update": "sectionId name appearance",
    "threadSection/delete": "sectionId",
    "turn/start": f"""
        {_PROMPT} {_SETTINGS} effort outputSchema sandboxPolicy collaborationMode ~personality ~multiAgentMode ~summary
        ~serviceTierForTurn ~cyberAccessProgram !runtimeWorkspaceRoots !environments !disabledPluginIds parentTurnId
        rootTurnId !toolOutput turnTrigger
    """,
    "turn/steer": f"{_PROMPT} expectedTurnId",
    "turn/interrupt": "threadId turnId",
    "model/list": "cursor limit includeHidden !modelProvider",
    "modelProvider/config/write": "settings",
    "modelProvider/default/set": "providerId",
    "account/read": "~refreshToken",
    "account/login/start": "type apiKey",
    "account/login/cancel": "loginId",
    "account/rateLimits/read": "~excludeResetCreditDetails ~supportsLunaReserve ~threadId",
    "getAuthStatus": "~refreshToken !includeToken",
    "config/read": "cwd includeLayers",
    "config/value/write": "keyPath value mergeStrategy filePath expectedVersion",
    "config/batchWrite": "edits filePath expectedVersion reloadUserConfig",
    "hooks/list": "threadId cwds",
    "skills/list": "cwds ~forceReload",
    "skills/extraRoots/set": "extraRoots",
    "skills/config/write": "path name enabled",
    "experimentalFeature/list": "threadId cursor limit",
    "experimentalFeature/enablement/set": "enablement",
    "permissionProfile/list": "cursor limit cwd",
    "mcpServerStatus/list": "threadId cursor limit detail serverName !connectorId !environmentId",
    "mcpServer/resource/read": "threadId server uri !_meta !originCallId !environmentId !connectorId !target",
    "mcpServer/tool/call": "threadId server tool arguments _meta !environmentId",
    "mcpServer/oauth/login": "threadId name !scopes !timeoutSecs !clientRegistration !environmentId",
    "command/exec": """
        command processId tty size streamStdin streamStdoutStderr outputBytesCap disableOutputCap timeoutMs
        disableTimeout cwd env sandboxPolicy permissionProfile
    """,
    "command/exec/write": "processId deltaBase64 closeStdin",
    "command/exec/resize": "processId size",
    "command/exec/terminate": "processId",
    "thread/shellCommand": "threadId command timeoutMs",
    "thread/approveGuardianDeniedAction": "threadId ~event",
    "thread/settings/update": f"""
        threadId {_SETTINGS} effort sandboxPolicy collaborationMode ~personality ~multiAgentMode ~summary !environments
        !disabledPluginIds
    """,
    "review/start": "threadId target delivery",
    "fuzzyFileSearch": "query roots ~cancellationToken",
    "thread/backgroundTerminals/list": "threadId cursor limit",
    "thread/backgroundTerminals/terminate": "threadId processId",
    "thread/backgroundTerminals/clean": "threadId",
    "fs/readFile": "path",
    "fs/writeFile": "path dataBase64",
    "fs/createDirectory": "path recursive",
    "fs/getMetadata": "path",
    "fs/readDirectory": "path",
    "fs/remove": "path recursive force",
    "fs/copy": "sourcePath destinationPath recursive",
    "fs/watch": "watchId path",
    "fs/unwatch": "watchId",
}
_EXPERIMENTAL_OPENING = "permissions runtimeWorkspaceRoots useSearchMcp"
_EXPERIMENTAL_PROMPT = "additionalContext responsesapiClientMetadata responsesapiClientMetadataPatch"
#: The parameters that only a client with the `experimentalApi` capability may send. `*` is the whole request.
EXPERIMENTAL = {
    "collaborationMode/list": "*",
    "command/exec": "permissionProfile",
    "thread/settings/update": "*",
    **{f"thread/backgroundTerminals/{name}": "*" for name in ("list", "terminate", "clean")},
    "thread/start": f"""
        {_EXPERIMENTAL_OPENING} allowProviderModelFallback daybreakEnabled daybreakProgramPropagationEnrolled
        dynamicTools environments experimentalRawEvents historyMode mockExperimentalField multiAgentMode projectId
        selectedCapabilityRoots
    """,
    "thread/resume": f"{_EXPERIMENTAL_OPENING} history initialTurnsPage path",
    "thread/fork": f"{_EXPERIMENTAL_OPENING} attachToSource beforeTurnId deferGoalContinuation path",
    "thread/list": "ancestorThreadId attachedToThreadId includeAttachedThreads parentThreadId projectId",
    "thread/metadata/update": "daybreakEnabled projectId",
    "turn/start": f"""
        {_EXPERIMENTAL_PROMPT} collaborationMode cyberAccessProgram environments multiAgentMode permissions
        runtimeWorkspaceRoots
    """,
    "turn/steer": _EXPERIMENTAL_PROMPT,
}
_sections: dict[tuple[str, ...], SurfaceSection] = {}


def parameters(*requests: str) -> SurfaceSection:
    """The section for these requests. A run makes only those that it meets."""
    if requests not in _sections:
        lists = {"": "", "~": "", "!": ""}
        for request in requests:
            for name in BY_REQUEST.get(request, "").split():
                mark = name[0] if name[0] in lists else ""
                lists[mark] += f" {request}.{name.removeprefix(mark)}"
        section = SurfaceSection("request parameter", emulated=lists[""], inert=lists["~"], not_emulated=lists["!"])
        _sections[requests] = section
    return _sections[requests]
