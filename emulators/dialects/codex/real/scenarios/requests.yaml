_moves:
  - &hello {send: {id: 1, method: initialize, params: {clientInfo: {name: conform, version: "1"}}}}
  - &hello_all
    send:
      id: 1
      method: initialize
      params: {clientInfo: {name: conform, version: "1"}, capabilities: {experimentalApi: true}}
  - &greeted {seen: {method: remoteControl/status/changed}}
  - &open {send: {id: 2, method: thread/start, params: {model: gpt-5.5, sandbox: danger-full-access, approvalPolicy: never}}}
  - &opened {expect: {method: thread/started, params: {thread: {id: $>thread}}}}
  - &go {send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: go}]}}}
  - &done {expect: {method: turn/completed, params: {threadId: $thread, turn: {id: $>turn}}}}
  - &done_first {expect: {method: turn/completed, params: {threadId: $>first}}}

organize:
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - *go
      - *done_first
      - *open
      - *opened
      - *go
      - *done
      - send:
          id: 11
          method: thread/metadata/update
          params: {threadId: $first, gitInfo: {branch: " dev ", originUrl: null}}
      - expect: {id: 11}
      - send: {id: 12, method: thread/metadata/update, params: {threadId: $first, gitInfo: {}}}
      - expect: {id: 12}
      - send:
          id: 13
          method: thread/attachment/add
          params: {threadId: $first, attachmentType: pr, identityKey: k, payload: {n: 1}}
      - expect: {id: 13}
      - expect: {method: thread/attachment/updated}
      - send:
          id: 14
          method: thread/attachment/add
          params: {threadId: $first, attachmentType: pr, identityKey: k, payload: {n: 2}}
      - expect: {id: 14}
      - send:
          id: 15
          method: thread/attachment/add
          params: {threadId: $thread, attachmentType: pr, identityKey: k, payload: null}
      - expect: {id: 15}
      - expect: {method: thread/attachment/updated}
      - send:
          id: 16
          method: thread/attachment/add
          params: {threadId: $uuid1, attachmentType: pr, identityKey: k, payload: 1}
      - expect: {id: 16}
      - send: {id: 17, method: thread/attachmentOwner/list, params: {attachmentType: pr, identityKey: k, limit: 1}}
      - expect: {id: 17, result: {nextCursor: $>next}}
      - send: {id: 18, method: thread/attachmentOwner/list, params: {attachmentType: pr, identityKey: k, cursor: $next}}
      - expect: {id: 18}
      - send:
          id: 19
          method: thread/attachment/remove
          params: {threadId: $thread, attachmentType: pr, identityKey: k}
      - expect: {id: 19}
      - expect: {method: thread/attachment/updated}
      - send: {id: 20, method: thread/attachment/list, params: {threadId: $first}}
      - expect: {id: 20}
      - send: {id: 21, method: thread/attachment/list, params: {threadId: $first, cursor: x}}
      - expect: {id: 21}
      - send: {id: 22, method: threadSection/create, params: {name: " Work ", appearance: {icon: i}}}
      - expect: {id: 22, result: {section: {id: $>section}}}
      - send: {id: 23, method: threadSection/update, params: {sectionId: $section, name: Job}}
      - expect: {id: 23}
      - send: {id: 24, method: threadSection/update, params: {sectionId: $uuid1, name: Job}}
      - expect: {id: 24}
      - send: {id: 25, method: threadSection/list, params: {limit: 1}}
      - expect: {id: 25, result: {nextCursor: $>pinned}}
      - send: {id: 26, method: threadSection/list, params: {cursor: $pinned}}
      - expect: {id: 26}
      - send: {id: 27, method: threadSection/delete, params: {sectionId: $pinned}}
      - expect: {id: 27}
      - send: {id: 28, method: thread/section/move, params: {threadId: $first, sectionId: $section}}
      - expect: {id: 28}
      - expect: {method: thread/section/changed}
      - send: {id: 29, method: thread/list, params: {sectionId: null}}
      - expect: {id: 29}
      - send:
          id: 30
          method: thread/section/move
          params: {threadId: $thread, sectionId: $section, beforeThreadId: $first}
      - expect: {id: 30}
      - expect: {method: thread/section/changed}
      - send:
          id: 31
          method: thread/section/move
          params: {threadId: $thread, sectionId: $pinned, beforeThreadId: $first}
      - expect: {id: 31}
      - send: {id: 32, method: thread/list, params: {sectionId: $section, sortKey: section_position, limit: 1}}
      - expect: {id: 32, result: {nextCursor: $>next}}
      - send: {id: 33, method: thread/list, params: {sectionId: $section, sortKey: section_position, cursor: $next}}
      - expect: {id: 33}
      - send: {id: 34, method: threadSection/delete, params: {sectionId: $section}}
      - expect: {id: 34}
      - send: {id: 35, method: thread/list, params: {sortKey: recency_at, limit: 1}}
      - expect: {id: 35, result: {nextCursor: $>next}}
      - send: {id: 36, method: thread/list, params: {sortKey: recency_at, cursor: $next}}
      - expect: {id: 36}
      - send: {id: 37, method: thread/list, params: {excludedThreadIds: [$thread], cwd: .}}
      - expect: {id: 37}
      - send: {id: 38, method: thread/list, params: {includedThreadIds: []}}
      - expect: {id: 38}
      - send: {id: 39, method: thread/list, params: {includedThreadIds: [x]}}
      - expect: {id: 39}
      - send: {id: 40, method: thread/list, params: {originators: [conform]}}
      - expect: {id: 40}
      - send: {id: 41, method: thread/list, params: {sourceKinds: [exec]}}
      - expect: {id: 41}
      - send: {id: 42, method: thread/list, params: {parentThreadId: $thread}}
      - expect: {id: 42}
      - send: {id: 43, method: thread/loaded/list, params: {limit: 1}}
      - expect: {id: 43, result: {nextCursor: $>next}}
      - send: {id: 44, method: thread/loaded/list, params: {cursor: $next}}
      - expect: {id: 44}
      - send: {id: 45, method: model/list, params: {cursor: "99"}}
      - expect: {id: 45}
      - send: {id: 46, method: project/list, params: {}}
      - expect: {id: 46}
      - send: {id: 47, method: thread/start, params: {dynamicTools: []}}
      - expect: {id: 47}
      - send:
          id: 48
          method: thread/start
          params: {approvalPolicy: {granular: {sandbox_approval: true, rules: true, mcp_elicitations: true}}}
      - expect: {id: 48}
      - send:
          id: 49
          method: turn/start
          params: {threadId: $thread, input: [], sandboxPolicy: {type: workspaceWrite, writableRoots: [here]}}
      - expect: {id: 49}

history:
  script:
    turns:
      - {when: {turn: 1}, reply: First.}
      - {when: {turn: 2}, reply: Second., times: 2}
      - {when: {turn: 3}, reply: Third.}
  run:
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - *open
        - *opened
        - *go
        - *done
        - *go
        - expect: {method: item/completed, params: {item: {type: userMessage, id: $>item}}}
        - *done
        - send:
            id: 11
            method: thread/items/list
            params: {threadId: $thread, turnId: $turn, cursor: {type: item, itemId: $item}}
        - expect: {id: 11}
        - send: {id: 12, method: thread/items/list, params: {threadId: $thread, cursor: {type: item, itemId: $item}}}
        - expect: {id: 12}
        - send: {id: 13, method: thread/items/list, params: {threadId: $thread, sortDirection: desc, limit: 3}}
        - expect: {id: 13, result: {nextCursor: $>next}}
        - send: {id: 14, method: thread/items/list, params: {threadId: $thread, sortDirection: desc, cursor: $next}}
        - expect: {id: 14}
        - send: {id: 15, method: thread/revert, params: {threadId: $thread, beforeTurnId: x}}
        - expect: {id: 15}
        - send: {id: 16, method: thread/revert, params: {threadId: $thread, beforeTurnId: $turn}}
        - expect: {id: 16}
        - expect: {method: thread/reverted}
        - send: {id: 17, method: turn/start, params: {threadId: $thread, input: [{type: text, text: anew}]}}
        - expect: {id: 17}
        - *done
        - send: {id: 18, method: thread/revert, params: {threadId: $thread, beforeTurnId: $turn}}
        - expect: {id: 18}
        - expect: {method: thread/reverted}
        - send:
            id: 19
            method: thread/inject_items
            params: {threadId: $thread, items: [{type: message, role: assistant, content: [{type: output_text, text: x}]}]}
        - expect: {id: 19}
        - send: {id: 20, method: thread/inject_items, params: {threadId: $thread, items: [{type: message}]}}
        - expect: {id: 20}
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - send: {id: 21, method: thread/list, params: {useStateDbOnly: true}}
        - expect: {id: 21}
        - send: {id: 22, method: thread/turns/list, params: {threadId: $thread}}
        - expect: {id: 22}
        - send: {id: 23, method: thread/archive, params: {threadId: $thread}}
        - expect: {id: 23}
        - expect: {method: thread/archived}
        - send: {id: 24, method: thread/unarchive, params: {threadId: $thread}}
        - expect: {id: 24}
        - expect: {method: thread/unarchived}
        - send: {id: 25, method: thread/name/set, params: {threadId: $thread, name: mine}}
        - expect: {id: 25}
        - expect: {method: thread/name/updated}
        - send: {id: 26, method: thread/fork, params: {threadId: $thread, excludeTurns: true, model: gpt-5.5}}
        - expect: {id: 26}
        - expect: {method: thread/started, params: {thread: {id: $>fork}}}
        - send: {id: 27, method: turn/start, params: {threadId: $fork, input: [{type: text, text: forked}]}}
        - expect: {id: 27}
        - expect: {method: turn/completed}
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - send: {id: 28, method: thread/delete, params: {threadId: $thread}}
        - expect: {id: 28}
        - send: {id: 29, method: thread/delete, params: {threadId: $fork}}
        - expect: {id: 29}
        - expect: {method: thread/deleted}
        - send: {id: 30, method: thread/delete, params: {threadId: $thread}}
        - expect: {id: 30}
        - expect: {method: thread/deleted}
        - send: {id: 31, method: thread/delete, params: {threadId: $thread}}
        - expect: {id: 31}
  compare: $config/*sessions/**/*.jsonl

files:
  files: {d/a.txt: one, d/sub/b.txt: two}
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 11, method: fs/readFile, params: {path: $work/d/a.txt}}
      - expect: {id: 11}
      - send: {id: 12, method: fs/readFile, params: {path: $work/d}}
      - expect: {id: 12}
      - send: {id: 13, method: fs/readFile, params: {path: $work/none}}
      - expect: {id: 13}
      - send: {id: 14, method: fs/readFile, params: {path: d/a.txt}}
      - expect: {id: 14}
      - send: {id: 15, method: fs/createDirectory, params: {path: $work/x/y}}
      - expect: {id: 15}
      - send: {id: 16, method: fs/createDirectory, params: {path: $work/q/r, recursive: false}}
      - expect: {id: 16}
      - send: {id: 17, method: fs/writeFile, params: {path: $work/x/y/new.txt, dataBase64: eA==}}
      - expect: {id: 17}
      - send: {id: 18, method: fs/writeFile, params: {path: $work/bad.txt, dataBase64: eA}}
      - expect: {id: 18}
      - send: {id: 19, method: fs/getMetadata, params: {path: $work/d/a.txt}}
      - expect: {id: 19}
      - send: {id: 20, method: fs/readDirectory, params: {path: $work/x}}
      - expect: {id: 20}
      - send: {id: 21, method: fs/copy, params: {sourcePath: $work/d, destinationPath: $work/e}}
      - expect: {id: 21}
      - send: {id: 22, method: fs/copy, params: {sourcePath: $work/d, destinationPath: $work/d/in, recursive: true}}
      - expect: {id: 22}
      - send: {id: 23, method: fs/copy, params: {sourcePath: $work/d, destinationPath: $work/e, recursive: true}}
      - expect: {id: 23}
      - send: {id: 24, method: fs/remove, params: {path: $work/d/sub, recursive: false}}
      - expect: {id: 24}
      - send: {id: 25, method: fs/remove, params: {path: $work/d/sub}}
      - expect: {id: 25}
      - send: {id: 26, method: fs/remove, params: {path: $work/d/sub}}
      - expect: {id: 26}
      - send: {id: 27, method: fs/remove, params: {path: $work/d/sub, force: false}}
      - expect: {id: 27}
      - send: {id: 28, method: fs/watch, params: {watchId: w, path: $work/d}}
      - expect: {id: 28}
      - send: {id: 29, method: fs/watch, params: {watchId: w, path: $work/e}}
      - expect: {id: 29}
      - send: {id: 30, method: fs/remove, params: {path: $work/d/a.txt}}
      - expect: {id: 30}
      - seen: {method: fs/changed}
      - send: {id: 31, method: fs/unwatch, params: {watchId: w}}
      - expect: {id: 31}

config:
  files:
    $config/config.toml: |
      model_verbosity = "low"
      [skills.bundled]
      enabled = false
    $root/extra/s/SKILL.md: "---\nname: s\ndescription: d\n---\nHello."
    .codex/config.toml: model_reasoning_effort = "low"
  run:
    cmd: [codex, app-server, -c, model="gpt-5.5"]
    talk:
      - *hello
      - *greeted
      - send: {id: 11, method: skills/extraRoots/set, params: {extraRoots: [$root/extra]}}
      - expect: {id: 11}
      - send: {id: 12, method: skills/config/write, params: {name: s, enabled: false}}
      - expect: {id: 12}
      - send: {id: 13, method: skills/config/write, params: {enabled: false}}
      - expect: {id: 13}
      - send: {id: 14, method: skills/list, params: {}}
      - expect: {id: 14}
      - send: {id: 15, method: skills/config/write, params: {name: s, enabled: true}}
      - expect: {id: 15}
      - send: {id: 16, method: config/value/write, params: {keyPath: skills, value: null, mergeStrategy: replace}}
      - expect: {id: 16, result: {version: $>version}}
      - send:
          id: 17
          method: config/value/write
          params: {keyPath: model, value: x, mergeStrategy: replace, expectedVersion: $version}
      - expect: {id: 17}
      - send:
          id: 18
          method: config/value/write
          params: {keyPath: model, value: y, mergeStrategy: replace, expectedVersion: $version}
      - expect: {id: 18}
      - send: {id: 19, method: config/value/write, params: {keyPath: model, value: 3, mergeStrategy: replace}}
      - expect: {id: 19}
      - send: {id: 20, method: config/value/write, params: {keyPath: a..b, value: 3, mergeStrategy: replace}}
      - expect: {id: 20}
      - send:
          id: 21
          method: config/value/write
          params: {keyPath: model, value: y, mergeStrategy: replace, filePath: $work/c.toml}
      - expect: {id: 21}
      - send:
          id: 22
          method: config/value/write
          params: {keyPath: mcp_servers.a, value: {command: x, enabled: false}, mergeStrategy: replace}
      - expect: {id: 22}
      - send:
          id: 23
          method: config/value/write
          params: {keyPath: mcp_servers.a, value: {args: [y]}, mergeStrategy: upsert}
      - expect: {id: 23}
      - send:
          id: 24
          method: config/batchWrite
          params: {edits: [{keyPath: 'projects."$work".trust_level', value: trusted, mergeStrategy: replace}]}
      - expect: {id: 24}
      - send:
          id: 25
          method: experimentalFeature/enablement/set
          params: {enablement: {mentions_v2: false, goals: false}}
      - expect: {id: 25}
      - send: {id: 26, method: config/read, params: {cwd: $work, includeLayers: true}}
      - expect: {id: 26}
      - send: {id: 27, method: modelProvider/default/set, params: {providerId: nope}}
      - expect: {id: 27}
      - send: {id: 28, method: account/login/cancel, params: {loginId: $uuid1}}
      - expect: {id: 28}
      - send:
          id: 29
          method: modelProvider/config/write
          params: {settings: {type: customGateway, name: My Gate, baseUrl: "https://example.invalid", envKey: K}}
      - expect: {id: 29}
      - send:
          id: 30
          method: modelProvider/config/write
          params: {settings: {type: customGateway, providerId: my-gate, envKey: null}}
      - expect: {id: 30}
      - send:
          id: 31
          method: modelProvider/config/write
          params: {settings: {type: customGateway, name: My Gate, baseUrl: "https://example.invalid"}}
      - expect: {id: 31}
      - send:
          id: 32
          method: modelProvider/config/write
          params: {settings: {type: customGateway, name: a, baseUrl: a}}
      - expect: {id: 32}
      - send: {id: 33, method: modelProvider/list, params: {}}
      - expect: {id: 33}
      - send: {id: 34, method: modelProvider/capabilities/read, params: {}}
      - expect: {id: 34}

search:
  git: false
  files: {src/main_file.py: "", src/MainFile.ts: "", docs/domain.md: "", mainly/x.py: "", a/.b/main: ""}
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 11, method: fuzzyFileSearch, params: {query: Main, roots: [$work]}}
      - expect: {id: 11}
      - send: {id: 12, method: fuzzyFileSearch, params: {query: mf, roots: [$work]}}
      - expect: {id: 12}
      - send: {id: 13, method: fuzzyFileSearch, params: {query: ain, roots: [$work]}}
      - expect: {id: 13}
      - send: {id: 14, method: fuzzyFileSearch, params: {query: src, roots: [$work]}}
      - expect: {id: 14}
      - send: {id: 15, method: fuzzyFileSearch, params: {query: src py, roots: [$work]}}
      - expect: {id: 15}
      - send: {id: 16, method: fuzzyFileSearch, params: {query: "", roots: [$work]}}
      - expect: {id: 16}

mcp:
  files:
    $config/config.toml: |
      [mcp_servers]
      a = {command = "$root/server", disabled_tools = ["off"], required = true}
      b = {command = "$root/server", enabled = false}
    $root/server: |
      #!/usr/bin/env node
      const results = {
        initialize: () => ({protocolVersion: "2025-06-18", capabilities: {tools: {}}, serverInfo: {name: "s", version: "1"}}),
        "tools/list": () => ({tools: ["echo", "off"].map((name) => ({name, inputSchema: {type: "object"}}))}),
        "tools/call": (params) => ({content: [], structuredContent: {...params.arguments, ...params._meta}}),
        "resources/list": (params) =>
          params?.cursor ? {resources: [{uri: "a://2", name: "two"}]} : {resources: [{uri: "a://1", name: "one"}], nextCursor: "2"},
        "resources/read": ({uri}) => uri === "a://1" && {contents: [{uri, text: "one"}]},
      };
      require("readline").createInterface({input: process.stdin}).on("line", (line) => {
        const {id, method, params} = JSON.parse(line), result = results[method]?.(params);
        const outcome = result ? {result} : {error: {code: -32601, message: "no such thing"}};
        if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...outcome}));
      });
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 11, method: mcpServerStatus/list, params: {limit: 1}}
      - expect: {id: 11}
      - send: {id: 12, method: mcpServerStatus/list, params: {cursor: "1"}}
      - expect: {id: 12}
      - send: {id: 13, method: mcpServer/resource/read, params: {server: a, uri: "a://1"}}
      - expect: {id: 13}
      - *open
      - *opened
      - seen: {method: mcpServer/startupStatus/updated, params: {status: ready}}
      - send: {id: 14, method: mcpServerStatus/list, params: {threadId: $thread, detail: toolsAndAuthOnly}}
      - expect: {id: 14}
      - send: {id: 15, method: mcpServer/resource/read, params: {threadId: $thread, server: a, uri: "a://2"}}
      - expect: {id: 15}
      - send:
          id: 16
          method: mcpServer/tool/call
          params: {threadId: $thread, server: a, tool: echo, arguments: {n: 1}, _meta: {m: 2}}
      - expect: {id: 16}
      - send: {id: 17, method: mcpServer/tool/call, params: {threadId: $thread, server: a, tool: "off"}}
      - expect: {id: 17}
      - send: {id: 18, method: mcpServer/tool/call, params: {threadId: $thread, server: b, tool: echo}}
      - expect: {id: 18}
      - send: {id: 19, method: mcpServer/oauth/login, params: {name: a}}
      - expect: {id: 19}
      - send:
          id: 20
          method: config/value/write
          params: {keyPath: mcp_servers.b.enabled, value: true, mergeStrategy: replace}
      - expect: {id: 20}
      - send: {id: 21, method: config/mcpServer/reload}
      - expect: {id: 21}
      - seen: {method: mcpServer/startupStatus/updated, params: {name: b, status: ready}}
      - send: {id: 22, method: mcpServer/tool/call, params: {threadId: $thread, server: b, tool: echo}}
      - expect: {id: 22}

commands:
  run:
    cmd: codex app-server -c sandbox_mode=danger-full-access
    talk:
      - *hello
      - *greeted
      - send:
          id: 11
          method: command/exec
          params: {command: [sh, -c, 'echo "$A$HOME"; echo b >&2; exit 3'], env: {A: "1", HOME: null}}
      - expect: {id: 11}
      - send: {id: 12, method: command/exec, params: {command: [echo, abcdef], outputBytesCap: 3}}
      - expect: {id: 12}
      - send: {id: 13, method: command/exec, params: {command: [sleep, "99"], timeoutMs: 1}}
      - expect: {id: 13}
      - send:
          id: 14
          method: command/exec
          params: {command: [sh, -c, touch made 2>/dev/null], sandboxPolicy: {type: readOnly}}
      - expect: {id: 14}
      - send: {id: 15, method: command/exec, params: {command: [/no/such]}}
      - expect: {id: 15}
      - send: {id: 16, method: command/exec, params: {command: [cat], tty: true}}
      - expect: {id: 16}
      - send:
          id: 17
          method: command/exec
          params: {command: [sh, -c, printf up; exec cat], processId: p, streamStdin: true, streamStdoutStderr: true}
      - expect: {method: command/exec/outputDelta}
      - send: {id: 18, method: command/exec, params: {command: [cat], processId: p}}
      - expect: {id: 18}
      - send: {id: 19, method: command/exec/resize, params: {processId: p, size: {rows: 1, cols: 1}}}
      - expect: {id: 19}
      - send: {id: 20, method: command/exec/write, params: {processId: p, deltaBase64: aGk=, closeStdin: true}}
      - expect: {id: 20}
      - seen: {id: 17}
      - send:
          id: 21
          method: command/exec
          params: {command: [sh, -c, 'printf %s "$(stty size)"; sleep 99'], processId: t, tty: true, size: {rows: 5, cols: 6}}
      - expect: {method: command/exec/outputDelta, params: {processId: t}}
      - send: {id: 22, method: command/exec/terminate, params: {processId: t}}
      - expect: {id: 22}
      - seen: {id: 21}
      - send: {id: 23, method: command/exec/terminate, params: {processId: none}}
      - expect: {id: 23}
      - *open
      - *opened
      - send: {id: 24, method: thread/shellCommand, params: {threadId: $thread, command: echo hi; exit 2}}
      - expect: {id: 24}
      - *done
      - send: {id: 25, method: thread/shellCommand, params: {threadId: $thread, command: touch started; sleep 99}}
      - expect: {id: 25}
      - exists: started
      - send: {id: 26, method: turn/interrupt, params: {threadId: $thread, turnId: ""}}
      - expect: {id: 26}
      - *done
      - send: {id: 27, method: thread/turns/list, params: {threadId: $thread, itemsView: full}}
      - expect: {id: 27}

review:
  script:
    turns:
      - {when: {prompt: look}, steps: [{think: Hm.}, {say: Looking.}, {shell: echo hi}, {say: Fine.}]}
      - when: {prompt: the base branch 'main'}
        reply:
          findings:
            - title: Bad
              body: "It is bad.\nVery."
              confidence_score: 0.5
              priority: 1
              code_location: {absolute_file_path: /a.txt, line_range: {start: 1, end: 2}}
          overall_correctness: patch is incorrect
          overall_explanation: One bug.
          overall_confidence_score: 0.5
      - {when: {prompt: current code changes}, steps: [{fail: auth}]}
      - {when: {prompt: commit 1234567890}, steps: [{say: Wait.}, {sleep: 99}]}
      - {when: {prompt: go, turn: 1}, reply: Going on.}
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - send:
          id: 11
          method: review/start
          params: {threadId: $thread, target: {type: custom, instructions: " look "}}
      - expect: {id: 11}
      - *done
      - send: {id: 12, method: thread/turns/list, params: {threadId: $thread, itemsView: full}}
      - expect: {id: 12}
      - send: {id: 13, method: review/start, params: {threadId: $thread, target: {type: baseBranch, branch: main}}}
      - expect: {id: 13}
      - *done
      - send: {id: 14, method: review/start, params: {threadId: $thread, target: {type: uncommittedChanges}}}
      - expect: {id: 14}
      - *done
      - send:
          id: 15
          method: review/start
          params: {threadId: $thread, target: {type: commit, sha: "1234567890", title: T}}
      - expect: {id: 15, result: {turn: {id: $>turn}}}
      - expect: {method: turn/started, params: {turn: {id: $>started}}}
      - expect: {method: item/started, params: {item: {type: agentMessage}}}
      - send:
          id: 16
          method: turn/steer
          params: {threadId: $thread, expectedTurnId: $turn, input: [{type: text, text: more}]}
      - expect: {id: 16}
      - send: {id: 17, method: turn/interrupt, params: {threadId: $thread, turnId: $turn}}
      - expect: {id: 17}
      - send: {id: 18, method: turn/interrupt, params: {threadId: $thread, turnId: $started}}
      - expect: {id: 18}
      - *done
      - send: {id: 19, method: review/start, params: {threadId: $thread, target: {type: custom, instructions: ""}}}
      - expect: {id: 19}
      - *go
      - *done

states:
  script:
    turns:
      - {when: {turn: 1, model: gpt-6-sol}, reply: First.}
      - {when: {turn: 2, system: be brief, context: it rains}, reply: Second.}
  run:
    cmd: codex app-server
    talk:
      - *hello_all
      - *greeted
      - send: {id: 11, method: collaborationMode/list, params: {}}
      - expect: {id: 11}
      - send: {id: 12, method: thread/start, params: {ephemeral: true}}
      - expect: {id: 12}
      - *opened
      - send: {id: 13, method: thread/turns/list, params: {threadId: $thread}}
      - expect: {id: 13}
      - send: {id: 14, method: thread/read, params: {threadId: $thread, includeTurns: true}}
      - expect: {id: 14}
      - send: {id: 15, method: thread/name/set, params: {threadId: $thread, name: mine}}
      - expect: {id: 15}
      - send: {id: 16, method: thread/delete, params: {threadId: $thread}}
      - expect: {id: 16}
      - *open
      - *opened
      - send: {id: 17, method: thread/turns/list, params: {threadId: $thread}}
      - expect: {id: 17}
      - send: {id: 18, method: thread/items/list, params: {threadId: $thread}}
      - expect: {id: 18}
      - send: {id: 19, method: thread/resume, params: {threadId: $thread}}
      - expect: {id: 19}
      - send: {id: 20, method: thread/settings/update, params: {threadId: $thread, model: gpt-6-sol}}
      - expect: {id: 20}
      - seen: {method: thread/settings/updated}
      - *go
      - *done
      - send: {id: 21, method: thread/approveGuardianDeniedAction, params: {threadId: $thread, event: {id: a}}}
      - expect: {id: 21}
      - send: {id: 22, method: thread/unsubscribe, params: {threadId: $thread}}
      - expect: {id: 22}
      - send:
          id: 23
          method: thread/resume
          params: {threadId: $thread, excludeTurns: true, model: gpt-5.5, developerInstructions: be brief}
      - expect: {id: 23}
      - expect: {method: thread/goal/cleared}
      - send:
          id: 24
          method: turn/start
          params: {threadId: $thread, input: [{type: text, text: again}], rootTurnId: $uuid1, additionalContext: {a: {kind: application, value: it rains}}}
      - expect: {id: 24}
      - *done
      - send: {id: 25, method: thread/archive, params: {threadId: $thread}}
      - expect: {id: 25}
      - expect: {method: thread/archived}
      - send: {id: 26, method: thread/resume, params: {threadId: $thread}}
      - expect: {id: 26}

hooks:
  steps: [{shell: "true"}, {say: Done.}]
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send:
          id: 11
          method: thread/start
          params: {model: gpt-5.5, sandbox: danger-full-access, config: {bypass_hook_trust: true}}
      - expect: {id: 11}
      - *opened
      - *go
      - *done
      - send:
          id: 4
          method: config/batchWrite
          params:
            reloadUserConfig: true
            edits:
              - keyPath: hooks
                mergeStrategy: upsert
                value:
                  SessionStart: &logged [{hooks: [{type: command, command: $hook}]}]
                  SessionEnd: *logged
                  UserPromptSubmit: *logged
                  PreToolUse: *logged
                  Stop: *logged
                  SubagentStart: *logged
      - expect: {id: 4}
      - send: {id: 12, method: turn/start, params: {threadId: $thread, input: [{type: text, text: again}]}}
      - expect: {id: 12}
      - *done
      - send: {id: 13, method: thread/revert, params: {threadId: $thread, beforeTurnId: $turn}}
      - expect: {id: 13}
      - expect: {method: thread/reverted}
      - send: {id: 14, method: turn/start, params: {threadId: $thread, input: [{type: text, text: anew}]}}
      - expect: {id: 14}
      - *done
      - send: {id: 15, method: review/start, params: {threadId: $thread, target: {type: custom, instructions: look}}}
      - expect: {id: 15}
      - *done

subagents:
  steps: [{subagent: {name: worker, task: count them, steps: [{say: Counted.}]}}, {say: Done.}]
  run:
    - cmd: codex app-server
      talk:
        - *hello_all
        - *greeted
        - *open
        - *opened
        - *go
        - *done
        - send: {id: 11, method: thread/list, params: {ancestorThreadId: $thread}}
        - expect: {id: 11, result: {data: [{id: $>child}]}}
        - send: {id: 12, method: thread/loaded/list, params: {}}
        - expect: {id: 12}
        - send: {id: 13, method: thread/unsubscribe, params: {threadId: $child}}
        - expect: {id: 13}
        - send: {id: 14, method: thread/name/set, params: {threadId: $thread, name: mine}}
        - expect: {id: 14}
        - expect: {method: thread/name/updated}
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - send: {id: 15, method: thread/archive, params: {threadId: $thread}}
        - expect: {id: 15}
        - seen: {method: thread/archived, params: {threadId: $child}}
        - send: {id: 16, method: thread/unarchive, params: {threadId: $thread}}
        - expect: {id: 16}
        - seen: {method: thread/unarchived, params: {threadId: $child}}
        - send: {id: 17, method: thread/list, params: {sourceKinds: [subAgentThreadSpawn]}}
        - expect: {id: 17}
        - send: {id: 18, method: thread/delete, params: {threadId: $thread}}
        - expect: {id: 18}
        - expect: {method: thread/deleted, params: {threadId: $thread}}
  compare: $config/*sessions/**/*.jsonl
