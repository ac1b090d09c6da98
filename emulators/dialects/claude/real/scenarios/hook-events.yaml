_result: &result {expect: {type: result}}
_answered: &answered {expect: {type: control_response}}

model-switch:
  files:
    $config/settings.json:
      hooks:
        PreModelSwitch: [{hooks: [{type: command, command: $hook --match haiku --exit 2 --stderr Not.}]}]
        PostModelSwitch: [{hooks: [{type: command, command: $hook; touch $root/switched}]}]
  script: {default: {reply: ok, usage: {input: 1000, output: 10}}}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose
    talk:
      - send: {type: user, message: {role: user, content: one}}
      - *result
      - send: {type: control_request, request_id: a, request: {subtype: set_model, model: haiku}}
      - *answered
      - send: {type: user, message: {role: user, content: /model haiku}}
      - *result
      - send: {type: control_request, request_id: b, request: {subtype: set_model, model: sonnet}}
      - *answered
      - exists: $root/switched
      - send: {type: user, message: {role: user, content: two}}
      - *result

changed-files:
  files:
    .env: a
    other.txt: a
    watch.json: {hookSpecificOutput: {hookEventName: SessionStart, watchPaths: [$work/other.txt]}}
    .claude/settings.json: {}
    $config/settings.json:
      hooks:
        SessionStart: [{hooks: [{type: command, command: cat watch.json}]}]
        FileChanged:
          - {matcher: .env, hooks: [{type: command, command: $hook; echo export SEEN=yes > $CLAUDE_ENV_FILE; touch $root/file}]}
          - hooks: [{type: command, command: 'if grep -q other.txt; then touch $root/other; fi'}]
        ConfigChange: [{matcher: project_settings, hooks: [{type: command, command: $hook; touch $root/config; exit 2}]}]
  steps:
    - sleep: 1
    - shell: echo b > .env
    - wait: {file: $root/file}
    - shell: sh -c 'echo {\"model\":\"haiku\"} > .claude/settings.json'
    - wait: {file: $root/config}
    - shell: echo b > other.txt
    - wait: {file: $root/other}
    - shell: printenv SEEN
    - say: Done.
  run: claude -p go --output-format stream-json --verbose --allowedTools Bash
