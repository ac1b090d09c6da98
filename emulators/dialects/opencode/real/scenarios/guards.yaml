_run: &run opencode run --format json --title Test hello
_installed: &installed # with these, opencode neither adds files to a config folder nor runs npm in it
  .opencode/.gitignore: ""
  .opencode/node_modules/.keep: ""
  .opencode/package-lock.json: {packages: {"": {dependencies: {"@opencode-ai/plugin": "*"}}}}

next-format-refused:
  files:
    opencode.jsonc: {permissions: [{action: shell, resource: "*", effect: deny}], agents: {a: {permissions: []}}}
  steps: [{shell: touch made.txt}]
  run: *run

config-checks:
  git: false
  files:
    types/opencode.json: {model: 3, share: x, logLevel: debug, subagent_depth: -1.5, tools: [a], plugin: [1, [a]]}
    rules/opencode.json: {permission: {bash: {a: maybe}, webfetch: {"*": deny}, allow: [x]}, agent: {a: {color: red}}}
    servers/opencode.json: {mcp: {a: {type: stdio}, b: {type: local, command: x}, c: {type: remote, url: x, oauth: true}}}
    reference/opencode.json: {model: "{file:none.txt}"}
    agent/.opencode/agents/a.md: "---\ntools: Read, Grep\n---\nHelp.\n"
    agent/.opencode/.gitignore: ""
    colons/.opencode/agents/a.md: "---\ndescription: a: b\npermission: {edit: deny}\n---\nHelp.\n"
    colons/.opencode/.gitignore: ""
    command/.opencode/commands/a.md: "---\nsubtask: 1\n---\nDo it.\n"
    command/.opencode/.gitignore: ""
    taken/opencode.json:
      $schema: any
      unknown: 1
      username: me
      tools: {write: false}
      mode: {quiet: {tools: {bash: false}, maxSteps: 2, effort: low}}
      agents: {a: {system: Help., model: a/b#c}, broken: {system: 1}}
      commands: {x: {template: Do it.}}
      snapshots: false
      skills: [none]
      experimental: {subagent_depth: 2}
      mcp: {a: {type: local, command: x, enabled: true}, servers: {b: {type: local, command: ["true"], disabled: true}}}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: GET $url/config?directory=$work/types
      - http: GET $url/config?directory=$work/rules
      - http: GET $url/config?directory=$work/servers
      - http: GET $url/config?directory=$work/reference
      - http: GET $url/config?directory=$work/agent
      - http: GET $url/config?directory=$work/colons
      - http: GET $url/config?directory=$work/command
      - http: GET $url/config?directory=$work/taken
      - signal: SIGTERM

commands-and-paths:
  files:
    $root/out/a.txt: one
    $root/skills/lint/SKILL.md: "---\nname: lint\n---\nLint it.\n"
    $root/managed/opencode.json: {$schema: any, permission: {bash: {"seq *": allow, "echo $0": allow}}}
    sub/AGENTS.md: Be careful.
    sub/a.txt: one
    opencode.json:
      $schema: any
      snapshot: false
      permission: {bash: {"*": ask}}
      skills: {paths: [$root/skills]}
      shell: sh
      tool_output: {max_lines: 2}
      experimental: {continue_loop_on_deny: true}
  env: {OPENCODE_TEST_MANAGED_CONFIG_DIR: $root/managed}
  steps:
    - shell: A=1 ls > a && ls > b; ! ls 2>&1 | ls $(pwd)
    - shell: "export A=$(id); if [ -f a ]; then cat <<EOF\n$(date)\nEOF\nfi"
    - shell: cat "../out/a.txt" $HOME/a ~/b*
    - shell: cat < ../out/a.txt
    - shell: seq 5
    - shell: echo $0
    - shell: echo $0
    - shell: echo $0
    - read: $root/skills/lint/SKILL.md
    - read: sub/a.txt
    - read: sub/a.txt
  run: *run

plugin-guards:
  files:
    <<: *installed
    .env: A=1
    .opencode/plugins/guard.js: |
      export const Guard = async () => ({
        "chat.message": async (_, { message }) => { message.tools = { read: false }; process.env.ADDED = "yes"; },
        "shell.env": async (_, { env }) => { env.LANG = undefined; },
        "permission.ask": async (_, output) => { output.status = "allow"; },
        config: async (config) => { config.permission = { edit: "ask" }; config.tools = { bash: false }; throw 1; },
        "tool.execute.before": async (_, output) => { output.args = { command: "echo replaced" }; },
        "tool.execute.after": async (_, output) => {
          output.output = "hidden";
          for (const block of output.content ?? []) block.text += " seen";
        },
      });
    .opencode/plugins/no-id.js: |
      export default { server: async () => ({ "tool.execute.before": async () => { throw new Error("No."); } }) };
    .opencode/plugins/constant.js: |
      export const Guard = async () => ({ "tool.execute.before": async () => { throw new Error("No."); } });
      export const limit = 3;
    opencode.json: {$schema: any, snapshot: false, mcp: {calc: {type: local, command: [$mcp]}}}
  steps:
    - shell: echo $ADDED $LANG > made.txt
    - read: .env
    - tool: {server: calc, name: echo, input: {text: hi}}
    - write: {path: a.txt, content: one}
  run: *run

command-hooks:
  files:
    guard.js: |
      import { appendFileSync } from "node:fs";
      const log = (...words) => appendFileSync("$logs/plugin.jsonl", JSON.stringify(words) + "\n");
      export const Guard = async () => ({
        "command.execute.before": async (input, output) => { log(input, output); output.parts[0].text += " now"; },
        "experimental.chat.messages.transform": async (input, { messages }) => log(input, messages.map((one) => one.info.role)),
        "tool.definition": async (input) => { if (input.toolID === "bash") log(input); },
      });
    opencode.json:
      $schema: any
      snapshot: false
      plugin: [./guard.js]
      permission: {bash: deny}
      command: {check: {template: "Check !`printf $1`"}}
  script: {turns: [{when: {prompt: Check it now}, reply: Checked.}]}
  run: opencode run --format json --title Test --command check it

all-denied:
  env: {OPENCODE_PERMISSION: '{"*": "deny", "edit": {"a": "ask"}}'}
  files: {sub/a.txt: one}
  steps: [{shell: touch made.txt, if_refused: [{say: Refused.}]}, {write: {path: sub, content: one}}]
  run: [*run, opencode run --title Test hello]

subagent-rules:
  files:
    opencode.json:
      $schema: any
      agent: {plan: {permission: {task: allow}}}
      experimental: {primary_tools: [bash]}
  steps:
    - subagent:
        name: general
        task: Write it
        steps: [{shell: touch denied.txt}, {write: {path: a.txt, content: one}}, {say: Did it.}]
  run:
    - opencode run --format json --title Test --agent plan hello
    - {cmd: *run, env: {OPENCODE_CONFIG_CONTENT: '{"default_agent": "explore"}'}}

message-pages:
  git: false
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/message, body: {noReply: true, parts: [{type: text, text: one}]}}
      - http: GET $url/session/$session/message?limit=2&before=x
      # The cursors stand for {"id": "msg_0", "time": 1}, and for the same with the time 9999999999999.
      - http: GET $url/session/$session/message?before=eyJpZCI6Im1zZ18wIiwidGltZSI6MX0
      - http: GET $url/session/$session/message?limit=2&before=eyJpZCI6Im1zZ18wIiwidGltZSI6MX0
      - http: GET $url/session/$session/message?limit=2&before=eyJpZCI6Im1zZ18wIiwidGltZSI6OTk5OTk5OTk5OTk5OX0
      - signal: SIGTERM
