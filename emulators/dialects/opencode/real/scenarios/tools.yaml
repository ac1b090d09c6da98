_run: &run opencode run --format json --title Test hello

files:
  files: {a.txt: "  one\n  two\n  two\n", crlf.txt: "a\r\nb\r\n", empty.txt: "", sub/b.txt: b}
  steps:
    - read: a.txt
    - read: empty.txt
    - read: sub
    - read: a.tx
    - tool: {name: read, input: {filePath: a.txt, offset: 2, limit: 1}}
    - tool: {name: read, input: {filePath: a.txt, offset: 9}}
    - edit: {path: a.txt, old: one, new: "1\n  1"}
    - edit: {path: a.txt, old: two, new: "2"}
    - edit: {path: a.txt, old: three, new: "3"}
    - edit: {path: missing.txt, old: a, new: b}
    - edit: {path: crlf.txt, old: "a\nb", new: "c\nd"}
    - tool: {name: edit, input: {filePath: a.txt, oldString: two, newString: "2", replaceAll: true}}
    - write: {path: sub/b.txt, content: né ✓}
    - write: {path: a.txt/inside, content: x}
  run: *run

shell:
  files: {sub/b.txt: b}
  steps:
    - shell: echo err >&2; exit 3
    - shell: cat; echo "$OPENCODE $AGENT"
    - tool: {name: bash, input: {command: ls, workdir: sub}}
    - shell: seq 2500
  run: *run

odd-calls:
  steps:
    - tool: {name: nonsense, input: {a: 1}}
    - tool: {name: Bash, input: {command: echo hi}}
    - tool: {name: bash, input: {}}
    - tool: {name: read, input: {filePath: 1}}
    - tool: {name: skill, input: {name: nothing}}
    - tool: {name: todowrite, input: {todos: [{content: Test, status: pending, priority: high}]}}
    - ask: {question: Colour?, options: [red, blue]}
    - answer: {good: true}
  run: *run

subagents:
  files:
    $config/agents/critic.md: "---\ndescription: Objects\nmode: subagent\npermission:\n  bash: deny\n---\nObject.\n"
  steps:
    - subagent: {name: general, task: Make it, steps: [{write: {path: a.txt, content: one}}, {say: Made.}]}
    - subagent: {name: critic, task: Judge it, steps: [{shell: rm a.txt}, {say: Bad.}]}
    - subagent: {name: explore, task: Fail, steps: [{fail: auth}]}
    - subagent: {name: nobody, task: Nothing, steps: [{say: Never.}]}
  run: *run
  compare:
    sqlite: $data/opencode.db
    query: select id, parent_id, title, agent, model, permission from session order by time_created

mcp:
  files:
    $config/opencode.json:
      mcp:
        my.calc: {type: local, command: [$mcp]}
        broken: {type: local, command: [/nonexistent]}
        unused: {type: local, command: [$mcp], enabled: false}
  steps:
    - tool: {server: my.calc, name: add, input: {a: 1, b: 2}}
    - tool: {server: my.calc, name: fail, input: {}}
    - tool: {server: broken, name: add, input: {}}
  run: *run

mcp-remote:
  files: {$config/opencode.json: {mcp: {far: {type: remote, url: $mcp_url}}}}
  steps: [{tool: {server: far, name: echo, input: {text: hi}}}]
  run: *run
