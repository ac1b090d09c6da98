refused:
  run:
    - {cmd: opencode run --nonsense hello, stderr: 1}
    - {cmd: opencode run --format xml hello, stderr: 1}
    - opencode run
    - opencode run --fork hello
    - opencode run hello --file missing.txt
    - opencode run --dir missing hello
    - opencode run --session ses_missing hello
    - opencode run --demo hello
    - {cmd: opencode serve --nonsense, stderr: 1}
    - {cmd: opencode session, stderr: 1}

probes:
  env: {ANTHROPIC_API_KEY: null}
  run:
    - opencode --version
    - {cmd: opencode run --help, stderr: 1}
    - opencode models
    - opencode models nobody

configured-models:
  env:
    NAME: tiny
    OPENCODE_CONFIG_CONTENT: |
      {"enabled_providers": ["gateway"], // a comment
       "provider": {"gateway": {"npm": "@ai-sdk/anthropic", "models": {"{env:NAME}": {}, "big": {},}}}}
  run: opencode models

broken-config:
  run:
    - {cmd: opencode run hello, env: {OPENCODE_CONFIG_CONTENT: "{a"}, stderr: 4}
    - {cmd: opencode run hello, env: {OPENCODE_CONFIG_CONTENT: '{"model": 3}'}}
    - {cmd: opencode run hello, env: {OPENCODE_CONFIG_CONTENT: '{"permission": {"bash": "maybe"}}'}, stderr: 2}
