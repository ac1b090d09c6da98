# The user's own skills and plugins are named my-*, since the vendor's are left out of what is compared.
_logged: &logged [{hooks: [{type: command, command: $hook}]}]

plugins:
  script: {trusted: true, default: {steps: [{write: {path: a.txt, content: a}}, {say: Done.}]}}
  files:
    guard/.claude-plugin/plugin.json: {name: my-guard, version: 1.0.0, hooks: ./more.json}
    guard/hooks/hooks.json:
      hooks: {PreToolUse: [{matcher: Write, hooks: [{type: command, command: '${CLAUDE_PLUGIN_ROOT}/refuse'}]}]}
    guard/refuse: "#!/bin/sh\necho $CLAUDE_PLUGIN_DATA $CLAUDE_PLUGIN_OPTION_LEVEL >&2; exit 2\n"
    guard/more.json: {hooks: {Stop: [{hooks: [{type: command, command: touch more.txt}]}]}}
    guard/agents/helper.md: "---\ndescription: Helps.\n---\nHelp.\n"
    guard/commands/ship.md: Ship it.
    guard/skills/tidy/SKILL.md: "---\ndescription: Tidies.\n---\nTidy up.\n"
    my-broken/hooks/hooks.json:
      hooks: {PreToolUse: [{hooks: [{type: command}]}], Stop: [{hooks: [{type: command, command: touch broken.txt}]}]}
    shop/.claude-plugin/marketplace.json:
      {name: shop, owner: {name: Us}, plugins: [{name: my-on, source: ./on}, {name: my-off, source: ./off}]}
    shop/on/hooks/hooks.json: {hooks: {Stop: [{hooks: [{type: command, command: touch on.txt}]}]}}
    shop/off/hooks/hooks.json: {hooks: {Stop: [{hooks: [{type: command, command: touch off.txt}]}]}}
    $config/settings.json:
      enabledPlugins: {my-on@shop: true, my-off@shop: false}
      extraKnownMarketplaces: {shop: {source: {source: directory, path: $work/shop}}}
      pluginConfigs: {my-guard@inline: {options: {level: high}}}
  run: claude -p go --permission-mode acceptEdits --output-format stream-json --verbose --plugin-dir guard --plugin-dir my-broken --plugin-dir absent

agents:
  steps:
    - subagent: {name: Helper, task: Help., steps: [{shell: touch inside}, {shell: echo no}, {say: Helped.}]}
    - shell: touch outside
    - shell: echo no
    - say: Done.
  files:
    $config/agents/general-purpose.md: |
      ---
      name: general-purpose
      description: Helps.
      permissionMode: acceptEdits
      hooks:
        PreToolUse: [{hooks: [{type: command, command: $hook --match 'echo no' --exit 2}]}]
        Stop: [{hooks: [{type: command, command: $hook}]}]
      ---
      Help.
    .claude/agents/untrusted.md: |
      ---
      name: untrusted
      description: Comes with the folder.
      hooks: {Stop: [{hooks: [{type: command, command: touch untrusted}]}]}
      ---
      Help.
  run:
    - claude -p go --agent untrusted
    - cmd: [claude, -p, go, --agent, own, --agents, {own: {description: Own., prompt: Go., hooks: {SessionStart: *logged, Stop: *logged}}}]

switched-off:
  files:
    my-plugin/hooks/hooks.json: {hooks: {Stop: [{hooks: [{type: command, command: echo plugin >> ran.txt}]}]}}
    $config/settings.json: {hooks: {SessionStart: [{hooks: [{type: command, command: echo user >> ran.txt}]}]}}
    misplaced.json: {PreToolUse: *logged, hooks: {Stop: *logged}}
  run:
    - cmd: [claude, -p, go, --plugin-dir, my-plugin, --settings, {disableAllHooks: true}]
    - cmd: [claude, -p, go, --plugin-dir, my-plugin, --managed-settings, {allowManagedHooksOnly: true}]
    - {cmd: claude -p go --plugin-dir my-plugin --settings misplaced.json, stderr: 1}

environment:
  steps: [{shell: printenv STAGE CLAUDE_EFFORT}, {say: Done.}]
  files:
    $config/settings.json:
      hooks:
        Setup: [{hooks: [{type: command, command: echo export STAGE=green >> $CLAUDE_ENV_FILE}]}]
        SessionStart: [{hooks: [{type: command, command: echo export STAGE=$STAGE-blue'$STAGE' >> $CLAUDE_ENV_FILE}]}]
        PreToolUse:
          - hooks: [{type: command, command: $hook --env STAGE --env CLAUDE_ENV_FILE --env CLAUDE_EFFORT --env CLAUDECODE --env AI_AGENT}]
  run: claude -p go --init --allowedTools Bash --output-format stream-json --verbose

more-events:
  steps: [{read: sub/a.py}, {shell: cd sub}, {shell: 'false'}, {say: Never.}]
  files:
    CLAUDE.md: Be brief.
    sub/a.py: pass
    .claude/rules/python.md: "---\npaths: ['**/*.py']\n---\nUse types.\n"
    log: "#!/bin/sh\ncat >> $logs/$1.jsonl\n"
    $config/settings.json:
      hooks:
        InstructionsLoaded: [{hooks: [{type: command, command: $work/log instructions}]}]
        CwdChanged: [{hooks: [{type: command, command: $work/log cwd}]}]
        PostToolBatch: [{hooks: [{type: command, command: $hook --match 'Exit code' --exit 2}]}]
  run: claude -p go --output-format stream-json --verbose

around-the-prompt:
  script: {turns: [{when: {prompt: first}, reply: One.}, {when: {prompt: go}, reply: Two.}]}
  files:
    start.json: {hookSpecificOutput: {hookEventName: SessionStart, initialUserMessage: first, sessionTitle: Titled}}
    secret.json: {decision: block, reason: No., hookSpecificOutput: {hookEventName: UserPromptSubmit, suppressOriginalPrompt: true}}
    shown.json: {hookSpecificOutput: {hookEventName: MessageDisplay, displayContent: Shown.}}
    $config/settings.json:
      hooks:
        SessionStart: [{hooks: [{type: command, command: cat start.json}]}]
        UserPromptSubmit: [{hooks: [{type: command, command: grep -q private && cat secret.json; true}]}]
        MessageDisplay: [{hooks: [{type: command, command: grep -q Two && cat shown.json; true}]}]
        Stop: [{hooks: [{type: command, command: sh absent.sh}]}]
        PreCompact: [{hooks: [{type: command, command: echo Not now. >&2; exit 2}]}]
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose
    talk:
      - expect: {type: result}
      - send: {type: user, message: {role: user, content: private}}
      - expect: {type: result}
      - send: {type: user, message: {role: user, content: go}}
      - expect: {type: result}
      - send: {type: user, message: {role: user, content: /compact}}
      - expect: {type: result}

skills:
  script:
    turns:
      - {when: {prompt: /my-deploy}, steps: [{shell: touch allowed}, {shell: echo guarded}, {say: Deployed.}]}
      - {when: {prompt: later}, steps: [{shell: touch later}, {shell: echo guarded}, {say: Done.}]}
      - steps:
          - tool: {name: Skill, input: {skill: absent}}
          - tool: {name: Skill, input: {skill: my-deploy}}
          - tool: {name: Skill, input: {skill: my-mess}}
          - tool: {name: Skill, input: {skill: my-note, args: a b}}
          - say: Done.
  files:
    .claude/skills/my-deploy/SKILL.md: |
      ---
      description: Deploys.
      allowed-tools: Bash(touch *)
      hooks: {PreToolUse: [{hooks: [{type: command, if: Bash(echo *), command: exit 2, once: true}]}]}
      ---
      Deploy $ARGUMENTS.
    .claude/commands/my-note.md: Note $ARGUMENTS and !`echo more`, but not !`echo private`.
    .claude/commands/my-mess.md: First !`mkdir made`.
    $config/commands/my-blocked.md: Never.
    $config/settings.json:
      hooks:
        UserPromptExpansion: [{hooks: [{type: command, command: $hook --match my-blocked --stderr No. --exit 2}]}]
        PreSkillShellCommand: [{hooks: [{type: command, command: grep -q private && echo No. >&2 && exit 2; true}]}]
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose
    talk:
      - send: {type: user, message: {role: user, content: use skills}}
      - expect: {type: result}
      - send: {type: user, message: {role: user, content: /my-blocked}}
      - expect: {type: result}
      - send: {type: user, message: {role: user, content: /my-deploy now}}
      - expect: {type: result}
      - send: {type: user, message: {role: user, content: later}}
      - expect: {type: result}

rewake:
  script: {turns: [{reply: First.}, {when: {prompt: Run the tests.}, reply: Second.}]}
  files:
    check: "#!/bin/sh\ngrep -q Second && exit\nuntil [ -e $root/go ]; do sleep 0.01; done\necho Run the tests. >&2; exit 2\n"
    $config/settings.json: {hooks: {Stop: [{hooks: [{type: command, command: ./check, asyncRewake: true}]}]}}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose
    talk: [{send: {type: user, message: {role: user, content: go}}}, {expect: {type: result}}, {touch: $root/go}, {expect: {type: result}}]
