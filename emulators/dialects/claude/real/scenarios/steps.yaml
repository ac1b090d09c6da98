_logged: &logged [{hooks: [{type: command, command: $hook}]}]
_result: &result {expect: {type: result}}

parallel:
  files:
    a.txt: "a\n"
    $config/settings.json: {hooks: {PostToolBatch: *logged}}
  script:
    turns:
      - steps:
          - say: Several at once.
          - parallel:
              - shell: cat pipe
              - read: a.txt
              - write: {path: b.txt, content: b}
              - {shell: touch c.txt; exit 1, expect: failed}
              - shell: cat b.txt
          - say: Done.
      - steps:
          - parallel: [{shell: touch $root/started; cat pipe}, {write: {path: never.txt, content: a}}]
  run:
    - mkfifo pipe
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --allowedTools Bash Write
      talk:
        - send: {type: user, message: {role: user, content: one}}
        - expect: {type: user}
        - run: sh -c 'echo late > pipe'
        - *result
        - send: {type: user, message: {role: user, content: two}}
        - exists: $root/started
        - send: {type: control_request, request_id: stop, request: {subtype: interrupt}}
        - *result
    - rm pipe

plan:
  files:
    $config/settings.json:
      hooks:
        TaskCreated: [{hooks: [{type: command, command: $hook --match Forbidden --exit 2 --stderr No.}]}]
        TaskCompleted: [{hooks: [{type: command, command: $hook --match Test --exit 2 --stderr Untested.}]}]
  script:
    turns:
      - steps:
          - plan: [{text: Build, status: in_progress}, {text: Test}, {text: Ship}]
          - tool: {name: TaskUpdate, input: {taskId: '3', addBlockedBy: ['2'], owner: me}}
          - tool: {name: TaskGet, input: {taskId: '3'}}
          - tool: {name: TaskUpdate, input: {taskId: '9', status: completed}}
          - tool: {name: TaskList}
          - plan: [{text: Build, status: completed}, {text: Test, status: completed}]
          - plan: [{text: Forbidden}]
          - say: Done.
    default:
      steps: [{plan: [{text: Build}]}, {plan: [{text: Build, status: completed}]}, {say: Done.}]
  run:
    - claude -p go --output-format stream-json --verbose --allowedTools TodoWrite --session-id $uuid1
    - cmd: claude -p go --output-format stream-json --verbose --model claude-sonnet-4-6
      env: {CLAUDE_CODE_ENABLE_TASKS: '0'}
    - claude -p go --output-format stream-json --verbose
  compare: $config/tasks/$uuid1/*.json

compact:
  files:
    $config/settings.json: {hooks: {PreCompact: *logged, PostCompact: *logged, SessionStart: *logged, SubagentStop: *logged}}
  script:
    turns:
      - steps: [{shell: echo a}, {compact: First summary.}, {say: Done.}]
      - steps: [{shell: echo b}, {shell: echo c}, {compact: Second summary.}, {say: Done.}]
  run:
    - cmd: claude --input-format stream-json --output-format stream-json --verbose
      talk:
        - send: {type: user, message: {role: user, content: one}}
        - *result
        - send: {type: user, message: {role: user, content: two}}
        - *result

context:
  files:
    CLAUDE.md: "Of the project. @docs/more.md\n\n<!-- In a comment. -->\n"
    docs/more.md: Included.
    sub/CLAUDE.md: Of the folder.
    sub/a.txt: a
    notes.txt: Attached text.
    .claude/rules/python.md: "---\npaths: '**/*.py'\n---\nOnly for Python."
    .claude/skills/my-skill/SKILL.md: "---\ndescription: Ships it.\n---\nOf the skill.\n"
    .claude/agents/my-agent.md: "---\nname: my-agent\ndescription: Reads.\ntools: Read\n---\nRead only."
    $config/CLAUDE.md: Of the user.
    hooks.json:
      hooks:
        SessionStart: [{hooks: [{type: command, command: echo Printed at the start.}]}]
        PostToolUse:
          - hooks: [{type: command, command: "echo '{\"hookSpecificOutput\": {\"hookEventName\": \"PostToolUse\", \"additionalContext\": \"After a call.\"}}'"}]
  script:
    turns:
      - {when: {context: In a comment.}, reply: Wrong., optional: true}
      - {when: {context: Only for Python.}, reply: Wrong., optional: true}
      - {when: {prompt: one, context: Of the folder.}, reply: Wrong., optional: true}
      - when: {prompt: one, context: Printed at the start.}
        steps:
          - read: sub/a.txt
          - skill: my-skill
          - {skill: unknown, expect: failed}
          - subagent: {name: reader, type: my-agent, task: Look., steps: [{shell: echo a, expect: refused}, {say: Looked.}]}
          - say: Done.
      - {when: {context: Of the folder.}, reply: Folder.}
      - {when: {context: Of the project.}, reply: Project.}
      - {when: {context: Included.}, reply: Import.}
      - {when: {context: Of the user.}, reply: User.}
      - {when: {context: Attached text.}, reply: File.}
      - {when: {context: After a call.}, reply: Hook.}
      - {when: {context: Of the skill.}, reply: Skill.}
    default: {reply: Nothing.}
  run:
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --settings hooks.json --allowedTools Skill
      talk:
        - send: {type: user, message: {role: user, content: one}}
        - *result
        - &next {send: {type: user, message: {role: user, content: next}}}
        - *result
        - *next
        - *result
        - *next
        - *result
        - *next
        - *result
        - send: {type: user, message: {role: user, content: see @notes.txt}}
        - *result
    - claude -p resumed --continue
    - claude -p resumed --continue

definitions:
  files:
    a.py: "a\n"
    .claude/skills/my-args/SKILL.md: |-
      ---
      description: Takes two.
      arguments: [first, second]
      ---
      $first|$second|$0|$1|$5|$ARGUMENTS[1]|$ARGUMENTS[7]|\$1|${CLAUDE_SESSION_ID}|${CLAUDE_PROJECT_DIR}|$firstly
    .claude/skills/my-python/SKILL.md: "---\ndescription: For Python.\npaths: '*.py'\neffort: low\n---\nPython.\n"
    .claude/skills/my-fork/SKILL.md: "---\ndescription: Apart.\ncontext: fork\nagent: Explore\n---\nLook at $ARGUMENTS\n"
    .claude/agents/brief.md: "---\nname: brief\ndescription: Brief.\nmaxTurns: 1\neffort: high\n---\nBe brief.\n"
    .claude/agents/apart.md: "---\nname: apart\ndescription: Apart.\nisolation: worktree\n---\nWork apart.\n"
    hooks.json: {hooks: {SubagentStart: *logged, SubagentStop: *logged, Stop: *logged}}
  script:
    turns:
      - when: {prompt: my-fork}
        steps: [{shell: echo hi}, {say: Seen.}]
        usage: {input: 100, output: 10}
      - steps:
          - tool: {name: Skill, input: {skill: my-args, args: '"a b" c'}}
          - {skill: my-python, expect: failed}
          - read: a.py
          - skill: my-python
          - shell: printenv CLAUDE_EFFORT
          - skill: my-fork
          - subagent: {name: one, type: brief, task: One., steps: [{say: Begun.}, {shell: printenv CLAUDE_EFFORT}, {say: Never.}]}
          - subagent: {name: two, type: apart, task: Two., steps: [{shell: pwd}, {say: Unchanged.}]}
          - subagent: {name: three, type: apart, task: Three., steps: [{write: {path: b.txt, content: b}}, {say: Changed.}]}
          - shell: cat .claude/worktrees/*/b.txt; rm -r .claude/worktrees
          - say: Done.
        usage: {input: 100, output: 10}
  run:
    - claude -p go --output-format stream-json --verbose --allowedTools Bash Write Skill
    - claude -p '/my-fork a.py' --output-format stream-json --verbose --settings hooks.json

brought-along:
  files:
    my-plugin/.claude-plugin/plugin.json: {name: my-plugin}
    my-plugin/bin/my-tool: "#!/bin/sh\necho mine\n"
    my-plugin/settings.json: {agent: lead}
    my-plugin/agents/lead.md: "---\nname: lead\ndescription: Leads.\nmodel: haiku\n---\nLead.\n"
    .claude/skills/my-skill/SKILL.md: "---\ndescription: Runs.\n---\nIt said !`echo loaded >> loaded.txt`\n"
    .claude/agents/own.md: "---\nname: own\ndescription: Own.\ninitialPrompt: First this.\nskills: [my-skill]\nmemory: project\ntools: Bash\n---\nWork.\n"
  script:
    turns:
      - when: {prompt: tool}
        steps: [{shell: my-tool}, {subagent: {name: one, type: own, task: One., steps: [{say: Done.}]}}, {say: Done.}]
    default: {steps: [{say: {template: '{prompt}'}}]}
  run:
    - claude -p tool --output-format stream-json --verbose --allowedTools Bash --plugin-dir my-plugin
    - claude -p go --output-format stream-json --verbose --agent own --model best
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --agent own
      talk: [{send: {type: control_request, request_id: a, request: {subtype: initialize}}}, *result]
    - claude -p go --output-format stream-json --verbose --model opusplan --permission-mode plan
    - claude -p go --output-format stream-json --verbose --model haiku --permission-mode plan
    - ls .claude/agent-memory
