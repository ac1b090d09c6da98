"""The part of codex's surface that every start meets: flags, environment variables and files."""

from emulators.engine.surface import SurfaceSection

#: The flags that choose a mode which is not emulated, and so end the run.
REFUSED_FLAGS = """
    --remote --cloud --env --worktree --approve-for-me --print-startup-config --sandbox-state-json --with-access-token
    --device-auth
"""
FLAGS = SurfaceSection(
    "flag",
    emulated="""
        --config --enable --disable --help --version --strict-config --image --model --profile --sandbox --cd --add-dir
        --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --thread-source --trust --ephemeral
        --skip-git-repo-check --ignore-user-config --ignore-rules --output-schema --json --output-last-message --last
        --all --listen --stdio --permission-profile --with-api-key --bundled --rules --pretty
        --resolve-host-executables --marketplace --color=never --color=auto --no-alt-screen --ask-for-approval
        --include-non-interactive
    """,
    inert="""
        --no-daemon --search --remote-auth-token-env --cyber-access-program --analytics-default-enabled
        --ws-auth --ws-token-file --ws-token-sha256 --ws-shared-secret-file --ws-issuer --ws-audience
        --ws-max-clock-skew-seconds
    """,
    not_emulated=f"""
        {REFUSED_FLAGS} --color --oss --local-provider --startup-sign-out --startup-oauth
        --startup-client-info --cloud-skills-snapshot --code-mode-host --transparent-tcp --sandbox-state-readable-root
        --ref --sparse --sandbox-state-disable-network --include-managed-config
    """,
)
#: The script's `logged_in` stands for every credential. codex reads no variable that is not listed.
VARIABLES = SurfaceSection(
    "environment variable",
    emulated="CODEX_HOME CODEX_INTERNAL_ORIGINATOR_OVERRIDE TMPDIR",
    inert="""
        CODEX_API_KEY CODEX_ACCESS_TOKEN OPENAI_API_KEY OPENAI_BASE_URL OPENAI_ORGANIZATION OPENAI_PROJECT
        CODEX_CA_CERTIFICATE CODEX_SQLITE_HOME CODEX_OSS_BASE_URL CODEX_OSS_PORT CODEX_TUI_RECORD_SESSION
        CODEX_TUI_SESSION_LOG_PATH CODEX_TUI_DISABLE_KEYBOARD_ENHANCEMENT
    """,
    not_emulated="""
        CODEX_EXEC_SERVER_URL CODEX_EXEC_SERVER_NOISE_REGISTRY_URL CODEX_ROLLOUT_TRACE_ROOT
        CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS
    """,
)
#: A name that is not absolute is in codex's home, or in a trusted `.codex`.
FILES = SurfaceSection(
    "file",
    emulated="config.toml PROFILE.config.toml hooks.json rules AGENTS.md AGENTS.override.md skills agents plugins"
    " history.jsonl",
    inert="prompts auth.json",
    not_emulated="""
        .env environments.toml /etc/codex/config.toml /etc/codex/requirements.toml
        /etc/codex/managed_config.toml /etc/codex/hooks.json /etc/codex/rules
    """,
)
