files:
  files: {a.txt: "one\ntwo\ntwo\n", d/x.txt: x}
  steps:
    - read: a.txt
    - read: d
    - read: absent.txt
    - tool: {name: view, input: {path: a.txt, view_range: [2, 2]}}
    - write: {path: new/deep/b.txt, content: "x\ny\n"}
    - write: {path: d/x.txt, content: "over\n"}
    - edit: {path: a.txt, old: one, new: "1\n11"}
    - edit: {path: a.txt, old: two, new: '2'}
    - edit: {path: a.txt, old: absent, new: '2'}
    - edit: {path: absent.txt, old: a, new: b}
    - tool: {name: create, input: {path: $work/a.txt, file_text: x}}
    - tool: {name: create, input: {path: $work/no/a.txt, file_text: x}}
    - tool: {name: bash, input: {description: x}}
    - tool: {name: nope, input: {}}
    - say: Done.
  run: copilot -p go --allow-all-tools --output-format json

skill-and-subagent:
  files:
    AGENTS.md: Be brief.
    .github/skills/greet/SKILL.md: "---\nname: greet\ndescription: Greets.\n---\nSay hi.\n"
  script:
    turns:
      - when: {context: Be brief.}
        usage: {input: 100, output: 7}
        steps:
          - skill: greet
          - skill: absent
          - subagent: {name: helper, task: Look around., steps: [{shell: echo inside}, {say: Nothing here.}]}
          - say: Done.
  run: copilot -p go --allow-all-tools --output-format json

mcp:
  files:
    $config/mcp-config.json: {mcpServers: {calc: {command: $mcp, args: []}, off: {command: $mcp, args: []}}}
  steps:
    - tool: {server: calc, name: add, input: {a: 1, b: 2}}
    - tool: {server: calc, name: fail, input: {}}
    - tool: {server: calc, name: echo, input: {text: hi}}
    - tool: {server: web, name: echo, input: {text: hi}}
    - tool: {server: web, name: add, input: {a: 1, b: 2}}
    - say: Done.
  run:
    cmd:
      [copilot, -p, go, --output-format, json, --allow-tool, calc, web(echo), --deny-tool, calc(echo), --disable-mcp-server,
       'off', --additional-mcp-config, {mcpServers: {web: {type: http, url: $mcp_url, tools: [echo]}}}]

# Each is harmless if it runs: signal 0 ends no process.
blocked-commands:
  files: {a.txt: "one\n", d/x.txt: x}
  steps:
    - {shell: kill -0 $$, expect: failed}
    - {shell: true && A=1 timeout 5 kill -s 0 $$ 2>/dev/null, expect: failed}
    - {shell: /bin/kill -0 $$, expect: failed}
    - {shell: A=1 /bin/kill -0 $$, expect: refused}
    - {shell: kill -0 $(echo 999999999) 2>/dev/null || echo kill, expect: ok}
    - {shell: true | nice -n 1 pkill -0 -x no-such-name, expect: failed}
    - {shell: killall -0 no-such-name, expect: failed}
    - {shell: 'echo "${A:-$(true)}"', expect: failed}
    - {shell: 'echo ${A:=b}', expect: failed}
    - {shell: 'echo ${!A}', expect: failed}
    - {shell: 'echo `true`', expect: failed}
    - {shell: "echo '${A@P} `a`' ${A:-b}", expect: ok}
    - {shell: "sh -c 'kill -TERM $$'", expect: failed}
    - {edit: {path: a.txt, old: one, new: one}, expect: ok}
    - {edit: {path: d, old: a, new: b}, expect: failed}
    - say: Done.
  run: copilot -p go --allow-all-tools --deny-tool shell(killall) --output-format json
