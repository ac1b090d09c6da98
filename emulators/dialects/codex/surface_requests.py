"""The part of codex's surface that concerns the app server's requests."""

from emulators.engine.surface import SurfaceSection

#: Those that are not emulated, and that only a client with the `experimentalApi` capability may make.
EXPERIMENTAL_REQUESTS = """
    server/diagnostics userVerification/status userVerification/enroll userVerification/delete userVerification/verify
    userVerification/cancel thread/sample thread/sample/cancel thread/increment_elicitation thread/decrement_elicitation
    thread/prediction/request thread/queue/add thread/queue/list thread/queue/update thread/queue/delete
    thread/queue/reorder thread/queue/start thread/environment/attach thread/memoryMode/set thread/memory/read
    memory/status memory/reset rollout/compress project/list project/read project/create project/import project/update
    project/move project/delete thread/search thread/search/stream thread/search/cancel thread/search/stream/cancel
    thread/searchOccurrences thread/readState/update thread/metadata/list thread/items/read thread/guardianReview
    thread/prepareApprovedPlan plugin/search fs/createUniqueDirectory turn/settings/update thread/realtime/start
    thread/realtime/appendAudio thread/realtime/appendText thread/realtime/appendSpeech thread/realtime/stop
    thread/timeline/list thread/realtime/list thread/realtime/listVoices remoteControl/enable remoteControl/disable
    remoteControl/status/read remoteControl/pairing/start remoteControl/pairing/status remoteControl/client/list
    remoteControl/client/revoke mock/experimentalMethod environment/add environment/info environment/status
    mcpServer/event/stream/start mcpServer/event/stream/stop account/bedrock/discover account/bedrock/setup
    account/gcp/setup account/bedrock/checkGovCloudRequirements accountSession/list accountSession/switch
    account/voiceSettings/read account/voiceSettings/write process/spawn process/writeStdin process/kill
    process/resizePty fuzzyFileSearch/sessionStart fuzzyFileSearch/sessionUpdate fuzzyFileSearch/sessionStop
"""
#: Every request that the real app server knows, which tells one that is not emulated from a client's mistake.
REQUESTS = SurfaceSection(
    "request",
    emulated="""
        initialize thread/start thread/resume thread/fork thread/read thread/list thread/loaded/list thread/turns/list
        thread/name/set thread/unsubscribe thread/archive thread/unarchive thread/compact/start thread/goal/set
        thread/goal/get thread/goal/clear turn/start turn/steer turn/interrupt model/list account/read
        account/login/start account/logout account/rateLimits/read getAuthStatus config/read configRequirements/read
        hooks/list skills/list experimentalFeature/list permissionProfile/list thread/items/list thread/delete
        thread/metadata/update thread/attachment/add thread/attachment/list thread/attachmentOwner/list
        thread/attachment/remove thread/section/move thread/settings/update thread/shellCommand
        thread/approveGuardianDeniedAction thread/revert threadSection/list threadSection/create threadSection/update
        threadSection/delete thread/inject_items skills/extraRoots/set fs/readFile fs/writeFile fs/createDirectory
        fs/getMetadata fs/readDirectory fs/remove fs/copy fs/watch fs/unwatch skills/config/write review/start
        modelProvider/list modelProvider/config/write modelProvider/default/set modelProvider/capabilities/read
        experimentalFeature/enablement/set collaborationMode/list mcpServer/oauth/login config/mcpServer/reload
        mcpServerStatus/list mcpServer/resource/read mcpServer/tool/call account/login/cancel command/exec
        command/exec/write command/exec/terminate command/exec/resize config/value/write config/batchWrite
        fuzzyFileSearch
        thread/backgroundTerminals/list thread/backgroundTerminals/terminate thread/backgroundTerminals/clean
    """,
    not_emulated=EXPERIMENTAL_REQUESTS
    + """
        marketplace/add marketplace/remove marketplace/upgrade plugin/list plugin/installed plugin/reconcile plugin/read
        plugin/skill/read plugin/share/save plugin/share/updateTargets plugin/share/list plugin/share/checkout
        plugin/share/delete app/read app/list app/installed plugin/install plugin/uninstall account/gatewayOAuth/read
        account/gatewayOAuth/login account/gatewayOAuth/cancel windowsSandbox/setupStart windowsSandbox/readiness
        account/securitySetup/read account/rateLimitResetCredit/consume account/usage/read
        account/workspaceMessages/read account/sendAddCreditsNudgeEmail feedback/upload feedback/save
        externalAgentConfig/detect externalAgentConfig/import externalAgentConfig/import/recordHistory
        externalAgentConfig/import/readHistories getConversationSummary gitDiffToRemote
    """,
)
