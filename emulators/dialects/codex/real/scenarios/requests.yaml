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
        - send: {id: 25, method: thread/fork, params: {threadId: $thread, excludeTurns: true, model: gpt-5.5}}
        - expect: {id: 25}
        - expect: {method: thread/started, params: {thread: {id: $>fork}}}
        - send: {id: 26, method: turn/start, params: {threadId: $fork, input: [{type: text, text: forked}]}}
        - expect: {id: 26}
        - expect: {method: turn/completed}
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - send: {id: 27, method: thread/delete, params: {threadId: $thread}}
        - expect: {id: 27}
        - send: {id: 28, method: thread/delete, params: {threadId: $fork}}
        - expect: {id: 28}
        - expect: {method: thread/deleted}
        - send: {id: 29, method: thread/delete, params: {threadId: $thread}}
        - expect: {id: 29}
        - expect: {method: thread/deleted}
        - send: {id: 30, method: thread/delete, params: {threadId: $thread}}
        - expect: {id: 30}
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
