"""All that opencode takes, and how much of it is emulated."""

from emulators.dialects.opencode.surface_start import FLAGS, SUBCOMMANDS, VARIABLES
from emulators.engine.surface import SurfaceSection

#: What only the model would be told, such as an agent's `steps`, is inert. So are an agent's unknown keys, which go to
#: the model's service. `mode` has the keys of `agent`.
SETTINGS = SurfaceSection(
    "setting",
    emulated="""
        agents commands default_agent disabled_providers enabled_providers model permission permissions plugin shell
        skills.paths snapshot snapshots subagent_depth tool_output tools username mode agent.*.color agent.*.description
        agent.*.disable agent.*.hidden agent.*.mode agent.*.model agent.*.name agent.*.permission agent.*.prompt
        agent.*.tools agent.*.variant command.*.agent command.*.description command.*.model command.*.subtask
        command.*.template compaction.auto experimental.continue_loop_on_deny experimental.mcp_timeout
        experimental.primary_tools experimental.subagent_depth mcp.*.command mcp.*.cwd mcp.*.disabled mcp.*.enabled
        mcp.*.environment mcp.*.headers mcp.*.timeout mcp.*.type mcp.*.url provider.*.blacklist provider.*.name
        provider.*.whitelist provider.*.models.*.cost provider.*.models.*.id provider.*.models.*.limit
        provider.*.models.*.name provider.*.models.*.variants server.cors server.hostname server.port attachment
        formatter instructions small_model compaction.preserve_recent_tokens compaction.reserved compaction.tail_turns
    """,
    inert="""
        $schema autoshare=false autoupdate enterprise keybinds layout logLevel lsp=false
        share=disabled share=manual theme tui watcher agent.*.* agent.*.maxSteps agent.*.options
        agent.*.steps agent.*.temperature agent.*.top_p command.*.variant compaction.buffer compaction.keep
        compaction.prune
        experimental.batch_tool experimental.disable_paste_summary experimental.openTelemetry mcp.*.oauth=false
        provider.*.api provider.*.env provider.*.id provider.*.npm provider.*.options provider.*.models.*.attachment
        provider.*.models.*.experimental provider.*.models.*.family provider.*.models.*.headers
        provider.*.models.*.interleaved provider.*.models.*.modalities provider.*.models.*.options
        provider.*.models.*.provider provider.*.models.*.reasoning provider.*.models.*.reasoning_options
        provider.*.models.*.release_date provider.*.models.*.status=active provider.*.models.*.status=beta
        provider.*.models.*.temperature provider.*.models.*.tool_call server.mdns=false server.mdnsDomain
    """,
    not_emulated="""
        autoshare lsp media plugins providers reference references share
        experimental.policies mcp.*.oauth provider.*.models.*.status server.mdns skills.urls
    """,
)
#: CONFIG is the global config folder. FOLDER is that, a `.opencode`, or `$OPENCODE_CONFIG_DIR`.
FILES = SurfaceSection(
    "file",
    emulated="""
        opencode.json opencode.jsonc CONFIG/config.json /etc/opencode .agents/skills .claude/skills FOLDER/opencode.json
        FOLDER/opencode.jsonc FOLDER/agent FOLDER/agents FOLDER/command FOLDER/commands FOLDER/mode FOLDER/modes
        FOLDER/plugin FOLDER/plugins FOLDER/skill FOLDER/skills FOLDER/tool FOLDER/tools AGENTS.md CLAUDE.md CONTEXT.md
        CONFIG/AGENTS.md
    """,
    inert="tui.json FOLDER/themes FOLDER/tui.json",
    not_emulated="CONFIG/config ~/.agents/skills ~/.claude/CLAUDE.md ~/.claude/skills ~/.opencode",
)
#: Those that are not emulated exist only with some providers, variables or MCP servers.
TOOLS = SurfaceSection(
    "tool",
    emulated="""
        apply_patch bash edit glob grep invalid question read skill StructuredOutput task todowrite write
        list_mcp_resource_templates list_mcp_resources read_mcp_resource
    """,
    not_emulated="""
        execute lsp plan_exit task.task_id webfetch websearch
    """,
)
#: opencode never calls `permission.ask`, and neither does the emulator.
HOOKS = SurfaceSection(
    "plugin hook",
    emulated="""
        chat.headers chat.message chat.params command.execute.before config dispose event
        experimental.chat.messages.transform experimental.chat.system.transform experimental.text.complete shell.env
        tool tool.definition tool.execute.after tool.execute.before experimental.compaction.autocontinue
        experimental.provider.small_model experimental.session.compacting provider
    """,
    inert="permission.ask",
    not_emulated="auth",
)
#: What a plugin can reach: its argument, the `context` of its tools, and the globals of opencode's runtime.
PLUGIN_INPUT = SurfaceSection(
    "plugin input",
    emulated="""
        $ client directory project serverUrl worktree context.abort context.agent context.ask context.callID
        context.directory context.messageID context.metadata context.sessionID context.worktree
        Bun.$ Bun.env Bun.file Bun.sleep Bun.spawn Bun.spawnSync Bun.which Bun.write
    """,
    not_emulated="$.braces context.extra context.messages experimental_workspace",
)
#: From `logout` on, opencode answers "Method not found", as it does to any other.
ACP_METHODS = SurfaceSection(
    "ACP method",
    emulated="""
        authenticate initialize session/cancel session/close session/fork session/list session/load session/new
        session/prompt session/resume session/set_config_option session/set_mode session/set_model
        logout nes/close nes/start nes/suggest providers/disable providers/list providers/set
    """,
    inert="""
        document/didChange document/didClose document/didFocus document/didOpen document/didSave nes/accept nes/reject
    """,
)
#: The keys of a request's query and body, on the routes that are emulated.
PARAMETERS = SurfaceSection(
    "request parameter",
    emulated="""
        action after agent answers archived arguments auth_token auto before code command commands config context cursor
        delivery destination directory dirs duration files format icon id limit location location[directory] message
        messageID metadata mode model modelID moveChanges name noReply order parentID partID parts.* parts.type=agent
        parts.type=file parts.type=subtask parts.type=text patch path pattern permission project projectID prompt
        properties provider providerID query reply resources response resume roots save scope search sessionID source
        start startCommand subpath system text time title tools type variant
    """,
    inert="extra level service",
    not_emulated="location[workspace] workspace workspaceID",
)
ROUTES = SurfaceSection(
    "route",
    emulated="""
        GET:/agent GET:/api/agent GET:/api/command GET:/api/event GET:/api/fs/find GET:/api/fs/list GET:/api/fs/read/*
        GET:/api/health GET:/api/location GET:/api/model GET:/api/permission/request GET:/api/permission/saved
        DELETE:/api/permission/saved/{} GET:/api/provider GET:/api/provider/{} GET:/api/question/request
        GET:/api/reference GET:/api/session POST:/api/session GET:/api/session/active GET:/api/session/{}
        POST:/api/session/{}/agent POST:/api/session/{}/compact GET:/api/session/{}/context GET:/api/session/{}/event
        GET:/api/session/{}/history POST:/api/session/{}/interrupt GET:/api/session/{}/message
        GET:/api/session/{}/message/{} POST:/api/session/{}/model GET:/api/session/{}/permission
        POST:/api/session/{}/permission GET:/api/session/{}/permission/{} POST:/api/session/{}/permission/{}/reply
        POST:/api/session/{}/prompt GET:/api/session/{}/question POST:/api/session/{}/question/{}/reject
        POST:/api/session/{}/question/{}/reply POST:/api/session/{}/revert/clear POST:/api/session/{}/revert/commit
        POST:/api/session/{}/revert/stage POST:/api/session/{}/wait GET:/api/skill GET:/command GET:/config
        PATCH:/config GET:/config/providers GET:/event GET:/experimental/capabilities
        POST:/experimental/control-plane/move-session GET:/experimental/resource GET:/experimental/session
        POST:/experimental/session/{}/background GET:/experimental/tool GET:/experimental/tool/ids
        DELETE:/experimental/worktree GET:/experimental/worktree POST:/experimental/worktree
        POST:/experimental/worktree/reset GET:/file GET:/file/content GET:/file/status GET:/find GET:/find/file
        GET:/find/symbol GET:/formatter GET:/global/config PATCH:/global/config POST:/global/dispose GET:/global/event
        GET:/global/health POST:/instance/dispose POST:/log GET:/lsp GET:/mcp POST:/mcp DELETE:/mcp/{}/auth
        POST:/mcp/{}/auth POST:/mcp/{}/auth/authenticate POST:/mcp/{}/auth/callback POST:/mcp/{}/connect
        POST:/mcp/{}/disconnect GET:/path GET:/permission POST:/permission/{}/reply GET:/project GET:/project/current
        POST:/project/git/init PATCH:/project/{} GET:/project/{}/directories GET:/provider GET:/question
        POST:/question/{}/reject POST:/question/{}/reply GET:/session POST:/session GET:/session/status
        DELETE:/session/{} GET:/session/{} PATCH:/session/{} POST:/session/{}/abort GET:/session/{}/children
        POST:/session/{}/command GET:/session/{}/diff POST:/session/{}/fork POST:/session/{}/init
        GET:/session/{}/message POST:/session/{}/message DELETE:/session/{}/message/{} GET:/session/{}/message/{}
        DELETE:/session/{}/message/{}/part/{} PATCH:/session/{}/message/{}/part/{} POST:/session/{}/permissions/{}
        POST:/session/{}/prompt_async POST:/session/{}/revert POST:/session/{}/shell POST:/session/{}/summarize
        GET:/session/{}/todo POST:/session/{}/unrevert GET:/skill POST:/tui/append-prompt POST:/tui/clear-prompt
        POST:/tui/execute-command POST:/tui/open-help POST:/tui/open-models POST:/tui/open-sessions
        POST:/tui/open-themes POST:/tui/publish POST:/tui/select-session POST:/tui/show-toast POST:/tui/submit-prompt
        GET:/vcs POST:/vcs/apply GET:/vcs/diff GET:/vcs/diff/raw GET:/vcs/status
    """,
    not_emulated="""
        DELETE:/api/credential/{} PATCH:/api/credential/{} GET:/api/integration DELETE:/api/integration/attempt/{}
        GET:/api/integration/attempt/{} POST:/api/integration/attempt/{}/complete GET:/api/integration/{}
        POST:/api/integration/{}/connect/key POST:/api/integration/{}/connect/oauth GET:/api/pty POST:/api/pty
        DELETE:/api/pty/{} GET:/api/pty/{} PUT:/api/pty/{} GET:/api/pty/{}/connect POST:/api/pty/{}/connect-token
        DELETE:/auth/{} PUT:/auth/{} GET:/doc GET:/experimental/console GET:/experimental/console/orgs
        POST:/experimental/console/switch DELETE:/experimental/project/{}/copy POST:/experimental/project/{}/copy
        POST:/experimental/project/{}/copy/generate-name POST:/experimental/project/{}/copy/refresh
        GET:/experimental/workspace POST:/experimental/workspace GET:/experimental/workspace/adapter
        GET:/experimental/workspace/status POST:/experimental/workspace/sync-list POST:/experimental/workspace/warp
        DELETE:/experimental/workspace/{} POST:/global/upgrade GET:/provider/auth POST:/provider/{}/oauth/authorize
        POST:/provider/{}/oauth/callback GET:/pty POST:/pty GET:/pty/shells DELETE:/pty/{} GET:/pty/{} PUT:/pty/{}
        GET:/pty/{}/connect POST:/pty/{}/connect-token DELETE:/session/{}/share POST:/session/{}/share
        POST:/sync/history POST:/sync/replay POST:/sync/start POST:/sync/steal GET:/tui/control/next
        POST:/tui/control/response
    """,
)
SURFACE = (SUBCOMMANDS, FLAGS, SETTINGS, VARIABLES, FILES, TOOLS, HOOKS, PLUGIN_INPUT, ACP_METHODS, PARAMETERS, ROUTES)
