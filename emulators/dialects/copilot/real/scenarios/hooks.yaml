verdicts:
  files:
    $config/hooks/guard.json:
      version: 1
      hooks:
        preToolUse:
          - {type: command, matcher: ba, bash: exit 2}
          - type: command
            matcher: bash
            bash: |
              case $(cat) in
                *deny*) echo '{"permissionDecision": "deny", "permissionDecisionReason": "Not that."}';;
                *two*) exit 2;;
                *crash*) exit 1;;
                *ask*) echo '{"permissionDecision": "ask"}';;
                *allow*) echo '{"permissionDecision": "allow"}';;
                *change*) echo '{"modifiedArgs": {"command": "echo other", "description": "Other"}}';;
                *nested*) echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}';;
              esac
        permissionRequest:
          - type: command
            bash: |
              case $(cat) in *grant*) echo '{"behavior": "allow"}';; *refuse*) echo '{"behavior": "deny", "message": "No."}';; esac
  steps:
    - shell: echo deny
    - shell: echo two
    - shell: echo crash
    - shell: echo ask
    - shell: touch allow
    - shell: rm allow
    - shell: echo change
    - shell: echo nested
    - shell: touch grant
    - shell: echo refuse
    - say: Done.
  run: copilot -p go --output-format json --deny-tool shell(rm) 'shell(touch grant)'

events:
  files:
    .github/hooks/log.json:
      version: 1
      hooks:
        sessionStart: &log [{type: command, bash: $hook}]
        sessionEnd: *log
        preToolUse: *log
        permissionRequest: *log
        postToolUseFailure: *log
        PostToolUse: *log
        Stop: *log
        userPromptSubmitted: [{type: command, bash: '$hook --stdout ''{"additionalContext": "Mind this."}'''}]
        postToolUse: [{type: command, bash: '$hook --stdout ''{"additionalContext": "And that."}'''}]
        agentStop: [{type: command, bash: '$hook --unless true --stdout ''{"decision": "block", "reason": "Go on."}'''}]
    .claude/settings.json:
      hooks:
        PreToolUse:
          - matcher: Write
            hooks: [{type: command, command: '$hook --stdout ''{"hookSpecificOutput": {"permissionDecision": "deny"}}'''}]
  script:
    trusted: true
    turns:
      - when: {context: Mind this.}
        steps: [{shell: echo hi}, {read: absent.txt}, {write: {path: a.txt, content: x}}, {say: Done.}]
      - {when: {prompt: Go on.}, reply: Now done.}
  run: copilot -p go --output-format json --allow-all-tools

blocked-prompt:
  files:
    .github/hooks/untrusted.json: {version: 1, hooks: {sessionStart: [{type: command, bash: $hook}]}}
    $config/settings.json:
      hooks: {userPromptSubmitted: [{type: command, bash: 'echo ''{"decision": "block", "reason": "Not now."}'''}]}
  run: copilot -p go
