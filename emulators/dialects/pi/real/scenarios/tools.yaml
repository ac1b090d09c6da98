_run: &run pi --mode json --no-session --model anthropic/claude-sonnet-4-6 hello

files:
  files: {a.txt: "one\ntwo\nthree\n"}
  steps:
    - read: a.txt
    - tool: {name: read, input: {path: a.txt, offset: 2, limit: 1}}
    - tool: {name: read, input: {path: a.txt, offset: 9}}
    - read: absent.txt
    - read: .
    - write: {path: deep/er/b.txt, content: "né\n"}
    - write: {path: deep, content: x}
    - write: {path: a.txt/c.txt, content: x}
  run: *run

edits:
  files:
    a.txt: "one\ntwo\nthree\ntwin\ntwin\n"
    long.txt: "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\nm\nn\no\np\nq\nr\ns\nt\nu\nv\nw"
    loose.txt: "keep  \r\n“quoted” \r\nend\r\n"
  steps:
    - edit: {path: a.txt, old: two, new: "2"}
    - edit: {path: a.txt, old: absent, new: x}
    - edit: {path: a.txt, old: twin, new: x}
    - edit: {path: a.txt, old: one, new: one}
    - edit: {path: absent.txt, old: a, new: b}
    - tool: {name: edit, input: {path: long.txt, edits: [{oldText: g, newText: "G\nG"}, {oldText: r, newText: R}]}}
    - tool: {name: edit, input: {path: long.txt, oldText: w, newText: W}}
    - tool: {name: edit, input: {path: a.txt, edits: [{oldText: "", newText: x}]}}
    - tool: {name: edit, input: {path: a.txt, edits: [{oldText: one, newText: x}, {oldText: "", newText: x}]}}
    - tool: {name: edit, input: {path: a.txt, edits: [{oldText: one, newText: x}, {oldText: absent, newText: x}]}}
    - tool: {name: edit, input: {path: a.txt, edits: [{oldText: one, newText: x}, {oldText: twin, newText: x}]}}
    - tool: {name: edit, input: {path: a.txt, edits: [{oldText: thre, newText: x}, {oldText: hree, newText: x}]}}
    - tool: {name: edit, input: {path: a.txt, edits: [{oldText: one, newText: one}, {oldText: three, newText: three}]}}
    - edit: {path: loose.txt, old: "\"quoted\"\nend", new: "plain\nend"}
  run: *run

shell:
  steps:
    - shell: echo "$AI_AGENT $PI_CODING_AGENT $PI_PROVIDER $PI_MODEL $PI_REASONING_LEVEL $PI_SESSION_ID"
    - shell: echo oops >&2; exit 3
    - shell: exit 1
    - shell: kill -9 $$
    - tool: {name: bash, input: {command: sleep 60, timeout: 0.2}}
  run: *run

long-output:
  steps:
    - shell: seq 2500 > long.txt
    - read: long.txt
    - shell: cat long.txt
  run: *run

bad-calls:
  steps:
    - tool: {name: bash, input: {}}
    - tool: {name: read, input: {path: {}, offset: x}}
    - tool: {name: write, input: {path: n.txt, content: 5}}
    - tool: {name: edit, input: {path: n.txt, edits: [{oldText: a}]}}
    - tool: {name: nope, input: {}}
    - tool: {name: powershell, input: {command: dir}}
    - ask: {question: Which?, options: [a, b]}
    - answer: {good: true}
  run: pi --mode json --no-session --tools +powershell hello

ls:
  files: {b.txt: b, A.txt: a, sub/c.txt: c}
  git: false
  steps:
    - tool: {name: ls, input: {}}
    - tool: {name: ls, input: {limit: 1}}
    - tool: {name: ls, input: {path: b.txt}}
    - tool: {name: ls, input: {path: absent}}
  run: pi --mode json --no-session --tools ls hello

mcp:
  files:
    $config/mcp.json: {mcpServers: {my-tools: {command: $mcp, exposure: direct, toolExposure: {echo: hidden}}}}
  steps:
    - tool: {server: my-tools, name: add, input: {a: 1, b: 2}}
    - tool: {server: my-tools, name: fail, input: {}}
    - tool: {server: my-tools, name: echo, input: {text: hi}}
  run: *run

mcp-http:
  files:
    $config/mcp.json: {mcpServers: {web: {url: $mcp_url, exposure: direct}}}
  steps: [{tool: {server: web, name: add, input: {a: 1, b: 2}}}]
  run: *run

mcp-broken:
  files:
    $config/mcp.json: {mcpServers: {gone: {command: /absent/server, exposure: direct}}}
  run:
    cmd: pi --mode rpc --no-session
    talk: [{expect: {method: notify}}]
