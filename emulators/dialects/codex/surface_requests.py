"""The part of codex's surface that concerns the app server's requests."""

from emulators.engine.surface import SurfaceSection

#: Every request that the real app server knows, which tells one that is not emulated from a client's mistake.
REQUESTS = SurfaceSection(
    "request",
    emulated="""
        initialize thread/start thread/resume thread/fork thread/read thread/list thread/loaded/list thread/turns/list
        thread/name/set thread/unsubscribe thread/archive thread/unarchive thread/compact/start thread/goal/set
        thread/goal/get thread/goal/clear turn/start turn/steer turn/interrupt model/list account/read
        account/login/start account/logout account/rateLimits/read getAuthStatus config/read configRequirements/read
        hooks/list skills/list experimentalFeature/list permissionProfile/list thread/items/list
    """,
    not_emulated="""
        server/diagnostics userVerification/status userVerification/enroll userVerification/delete
        userVerification/verify userVerification/cancel thread/sample thread/sample/cancel thread/delete
        thread/increment_elicitation thread/decrement_elicitation thread/prediction/request thread/queue/add
        thread/queue/list thread/queue/update thread/queue/delete thread/queue/reorder thread/queue/start
        thread/metadata/update thread/attachment/add thread/attachment/list thread/attachmentOwner/list
        thread/attachment/remove thread/section/move thread/environment/attach thread/settings/update
        thread/memoryMode/set thread/memory/read memory/status memory/reset rollout/compress thread/shellCommand
        thread/approveGuardianDeniedAction thread/backgroundTerminals/clean thread/backgroundTerminals/list
        thread/backgroundTerminals/terminate thread/revert project/list project/read project/create project/import
        project/update project/move project/delete threadSection/list threadSection/create threadSection/update
        threadSection/delete thread/search thread/search/stream thread/search/cancel thread/search/stream/cancel
        thread/searchOccurrences thread/readState/update thread/metadata/list thread/items/read thread/guardianReview
        thread/inject_items thread/prepareApprovedPlan skills/extraRoots/set marketplace/add marketplace/remove
        marketplace/upgrade plugin/list plugin/search plugin/installed plugin/reconcile plugin/read plugin/skill/read
        plugin/share/save plugin/share/updateTargets plugin/share/list plugin/share/checkout plugin/share/delete
        app/read app/list app/installed fs/readFile fs/writeFile fs/createDirectory fs/createUniqueDirectory
        fs/getMetadata fs/readDirectory fs/remove fs/copy fs/watch fs/unwatch skills/config/write plugin/install
        plugin/uninstall turn/settings/update thread/realtime/start thread/realtime/appendAudio
        thread/realtime/appendText thread/realtime/appendSpeech thread/realtime/stop thread/timeline/list
        thread/realtime/list thread/realtime/listVoices review/start account/gatewayOAuth/read
        account/gatewayOAuth/login account/gatewayOAuth/cancel modelProvider/list modelProvider/config/write
        modelProvider/default/set modelProvider/capabilities/read experimentalFeature/enablement/set
        remoteControl/enable remoteControl/disable remoteControl/status/read remoteControl/pairing/start
        remoteControl/pairing/status remoteControl/client/list remoteControl/client/revoke collaborationMode/list
        mock/experimentalMethod environment/add environment/info environment/status mcpServer/oauth/login
        config/mcpServer/reload mcpServerStatus/list mcpServer/resource/read mcpServer/event/stream/start
        mcpServer/event/stream/stop mcpServer/tool/call windowsSandbox/setupStart windowsSandbox/readiness
        account/bedrock/discover account/bedrock/setup account/gcp/setup account/bedrock/checkGovCloudRequirements
        account/login/cancel accountSession/list accountSession/switch account/securitySetup/read
        account/rateLimitResetCredit/consume account/usage/read account/voiceSettings/read account/voiceSettings/write
        account/workspaceMessages/read account/sendAddCreditsNudgeEmail feedback/upload feedback/save command/exec
        command/exec/write command/exec/terminate command/exec/resize process/spawn process/writeStdin process/kill
        process/resizePty externalAgentConfig/detect externalAgentConfig/import
        externalAgentConfig/import/recordHistory externalAgentConfig/import/readHistories config/value/write
        config/batchWrite fuzzyFileSearch fuzzyFileSearch/sessionStart fuzzyFileSearch/sessionUpdate
        fuzzyFileSearch/sessionStop getConversationSummary gitDiffToRemote
    """,
)


def _of(methods: str, names: str) -> str:
    return " ".join(f"{method}.{name}" for method in methods.split() for name in names.split()) + " "


_OPENING = "thread/start thread/resume thread/fork"
_ABOUT_A_THREAD = """
    thread/resume thread/fork thread/read thread/turns/list thread/name/set thread/unsubscribe thread/archive
    thread/unarchive thread/compact/start thread/goal/set thread/goal/get thread/goal/clear turn/start turn/steer
    turn/interrupt hooks/list thread/items/list experimentalFeature/list
"""
#: One that is null or false counts as not given. A reviewer that is a model gets its notice when a call needs approval.
PARAMETERS = SurfaceSection(
    "request parameter",
    emulated=_of("initialize", "clientInfo capabilities.experimentalApi capabilities.optOutNotificationMethods")
    + _of(_ABOUT_A_THREAD, "threadId")
    + _of(f"{_OPENING} turn/start", "model cwd serviceTier approvalPolicy approvalsReviewer permissions")
    + _of(_OPENING, "sandbox config modelProvider baseInstructions developerInstructions")
    + _of("thread/start thread/fork", "ephemeral threadSource")
    + _of("thread/resume thread/fork", "excludeTurns")
    + _of("thread/start", "dynamicTools sessionStartSource historyMode=paginated")
    + _of("thread/fork", "lastTurnId beforeTurnId")
    + _of("thread/list thread/loaded/list thread/turns/list model/list", "cursor limit")
    + _of("thread/items/list experimentalFeature/list permissionProfile/list", "cursor limit")
    + _of("thread/list thread/turns/list thread/items/list", "sortDirection")
    + _of("thread/list", "sortKey=updated_at sortKey=recency_at")
    + _of("thread/list", "archived cwd searchTerm sourceKinds modelProviders sortKey=created_at")
    + _of("thread/goal/set", "objective status tokenBudget")
    + _of("turn/start turn/steer", "input clientUserMessageId")
    + _of("turn/start", "effort outputSchema sandboxPolicy collaborationMode")
    + _of("account/login/start", "type apiKey")
    + """
        thread/read.includeTurns thread/turns/list.itemsView thread/name/set.name turn/steer.expectedTurnId
        turn/interrupt.turnId model/list.includeHidden config/read.cwd hooks/list.cwds skills/list.cwds
        thread/items/list.turnId permissionProfile/list.cwd
    """,
    inert=_of("initialize", "capabilities.explicitGatewayOauth capabilities.requestAttestation")
    + _of("thread/start thread/resume turn/start", "personality")
    + _of("thread/start turn/start", "multiAgentMode")
    + _of("thread/start", "serviceName mockExperimentalField")
    + _of("turn/start turn/steer", "additionalContext responsesapiClientMetadata responsesapiClientMetadataPatch")
    + _of("turn/start", "summary serviceTierForTurn cyberAccessProgram")
    + _of("thread/goal/set thread/goal/clear", "origin")
    + _of("account/rateLimits/read", "excludeResetCreditDetails supportsLunaReserve threadId")
    + "thread/list.useStateDbOnly account/read.refreshToken getAuthStatus.refreshToken skills/list.forceReload",
    not_emulated=_of("initialize", "capabilities.extensions capabilities.mcpServerOpenaiFormElicitation")
    + _of("initialize", "capabilities.requiredHumanApproval")
    + _of(f"{_OPENING} turn/start", "runtimeWorkspaceRoots")
    + _of(_OPENING, "useSearchMcp")
    + _of("thread/start turn/start", "environments")
    + _of("thread/resume thread/fork", "path")
    + _of("thread/start", "allowProviderModelFallback daybreakEnabled daybreakProgramPropagationEnrolled")
    + _of("thread/start", "experimentalRawEvents historyMode projectId selectedCapabilityRoots")
    + _of("thread/resume", "history initialTurnsPage")
    + _of("thread/fork", "attachToSource deferGoalContinuation")
    + _of("thread/fork", "experimentalDisablePredictionMcp experimentalPredictionMode")
    + _of("thread/list", "ancestorThreadId attachedToThreadId currentAccountOnly excludedThreadIds originators sortKey")
    + _of("thread/list", "includeAttachedThreads includedThreadIds parentThreadId projectId sectionId")
    + _of("turn/start", "disabledPluginIds parentTurnId rootTurnId toolOutput turnTrigger")
    + "model/list.modelProvider config/read.includeLayers getAuthStatus.includeToken thread/items/list.deferOutput",
)
