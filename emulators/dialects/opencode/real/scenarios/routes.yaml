_hello: &hello {parts: [{type: text, text: hello}]}

history:
  files: {a.txt: "one\n"}
  script:
    turns:
      - steps: [{edit: {path: a.txt, old: one, new: two}}, {write: {path: b.txt, content: new}}, {say: Done.}]
        usage: {input: 100, output: 10}
      - reply: From the start.
      - steps: [{say: Looking.}, {wait: {file: $root/go}}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/message, body: *hello, expect: {info: {parentID: $>prompt}}}
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session/$session/revert, body: {messageID: $prompt}}
      - http: GET $url/file/content?path=a.txt
      - http: POST $url/session/$session/unrevert
      - http: GET $url/file/content?path=b.txt
      - http: {to: POST $url/session/$session/revert, body: {messageID: msg_none}}
      - http: {to: POST $url/session/$session/revert, body: {messageID: $prompt}}
      - http:
          to: POST $url/session/$session/message
          body: {parts: [{type: text, text: again}]}
          expect: {info: {id: $>answer}, parts: [{type: text, id: $>part}]}
      - expect: {type: session.idle}
      - http:
          to: PATCH $url/session/$session/message/$answer/part/$part
          body: {id: $part, messageID: $answer, sessionID: $session, type: text, text: Changed.}
      - http:
          to: PATCH $url/session/$session/message/$answer/part/prt_other
          body: {id: $part, messageID: $answer, sessionID: $session, type: text, text: Changed.}
      - http: DELETE $url/session/$session/message/$answer/part/$part
      - http: DELETE $url/session/$session/message/$answer
      - http: {to: POST $url/session/$session/shell, body: {agent: build, command: echo $TERM; exit 3}}
      - expect: {type: session.idle}
      - http: GET $url/session/$session/message
      - http: GET $url/session/$session
      - http: {to: POST $url/session/$session/prompt_async, body: *hello}
      - expect: {type: message.part.delta}
      - http: {to: POST $url/session/$session/shell, body: {agent: build, command: "true"}}
      - http: POST $url/session/$session/unrevert
      - signal: SIGTERM

directory:
  files:
    a.txt: "  one\n"
    src/B.py: "two\n"
    src/a.log: ""
    .gitignore: "*.log\n/opencode.json\n"
    opencode.json: {$schema: "https://opencode.ai/config.json", mcp: {sums: {type: local, command: [$mcp], enabled: false}}}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: GET $url/file?path=
      - http: GET $url/file?path=src
      - http: GET $url/file?path=none
      - http: GET $url/file
      - http: GET $url/file/content?path=a.txt
      - http: GET $url/file/content?path=none
      - http: GET $url/file/content?path=../logs
      - http: GET $url/file/status
      - http: GET $url/find/symbol?query=a
      - http: GET $url/find/file?query=a&limit=0
      - http: GET $url/find/file?query=a&type=link
      - http: {to: POST $url/vcs/apply, body: {patch: "--- /dev/null\n+++ b/c.txt\n@@ -0,0 +1 @@\n+three\n"}}
      - http: {to: POST $url/vcs/apply, body: {patch: nonsense}}
      - http: GET $url/vcs/status
      - http: GET $url/vcs/diff?mode=git
      - http: GET $url/vcs/diff?mode=branch
      - http: GET $url/vcs/diff/raw
      - http: GET $url/experimental/tool/ids
      - http: GET $url/experimental/capabilities
      - http: POST $url/mcp/sums/connect
      - http: GET $url/mcp
      - http: GET $url/experimental/resource
      - http: POST $url/mcp/sums/auth
      - http: DELETE $url/mcp/sums/auth
      - http: POST $url/mcp/sums/disconnect
      - http: POST $url/mcp/none/connect
      - http: GET $url/mcp
      - http: {to: PATCH $url/project/none, body: {name: Mine}}
      - http: {to: POST $url/log, body: {}, headers: {content-type: text/plain}}
      - http: {to: POST $url/mcp, body: {name: bare, config: {type: local}}}
      - http: {to: POST $url/tui/publish, body: {type: none}}
      - http: GET $url/session/ses_none/message/none
      - http: GET $url/session/ses_none/diff
      - http: POST $url/question/none/reject
      - http: {to: POST $url/experimental/worktree, body: {name: My work}, expect: {directory: $>tree}}
      - http: GET $url/experimental/worktree
      - http: {to: POST $url/experimental/worktree/reset, body: {directory: $work}}
      - http: {to: POST $url/experimental/worktree/reset, body: {directory: $home}}
      - http: {to: PATCH $url/config, body: {model: 1}}
      - http: {to: PATCH $url/config, body: {username: me}}
      - signal: SIGTERM

lists:
  git: false
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: {to: POST $url/session, body: {title: One}, expect: {id: $>one}}
      - http: {to: POST $url/session, body: {title: Two, parentID: $one}}
      - http: {to: POST $url/session?directory=$home, body: {title: Three}, expect: {id: $>three}}
      - http: GET $url/session?directory=$work&scope=project&roots=true
      - http: GET $url/session?directory=$work&limit=-1
      - http: GET $url/session?path=none
      - http: GET $url/session?scope=all
      - http: {to: PATCH $url/session/$three, body: {time: {archived: 1}}}
      - http: {to: PATCH $url/project/global, body: {name: Mine, icon: {color: red}, commands: {start: "true"}}}
      - http: GET $url/experimental/session?limit=1
      - http: GET $url/experimental/session?archived=true&search=thr
      - http: GET $url/experimental/session?cursor=1
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/tui/append-prompt, body: {text: more}}
      - http: POST $url/tui/open-themes
      - http: {to: POST $url/tui/execute-command, body: {command: messages_page_up}}
      - http: {to: POST $url/tui/publish, body: {type: tui.toast.show, properties: {message: Hi, variant: info}}}
      - http: {to: POST $url/tui/select-session, body: {sessionID: $one}}
      - expect: {type: tui.session.select}
      - http: {to: POST $url/session/$one/init, body: {providerID: anthropic, modelID: claude-sonnet-4-5}}
      - http: {to: PATCH $url/global/config, body: {username: me}, expect: {username: me}}
      - signal: SIGTERM
