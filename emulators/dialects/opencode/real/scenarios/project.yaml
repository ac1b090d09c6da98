_png: &png echo iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg== | base64 -d > dot.png
_parts: &parts
  sqlite: $data/opencode.db
  query: >-
    select json_extract(m.data, '$.role') role, json_extract(m.data, '$.agent') agent, json_extract(m.data, '$.finish') finish,
    json_remove(p.data, '$.state.time', '$.time', '$.snapshot', '$.callID') part
    from message m join part p on p.message_id = m.id order by m.id, p.id

formatters-and-media:
  git: false
  files:
    upper: "#!/bin/sh\nsed -i 's/[a-z]/\\U&/g' \"$1\"; echo \"$MARK\" >> \"$1\"\n"
    bin/gofmt: "#!/bin/sh\necho \"// $1\" >> \"$2\"\n"
    a.txt: "one\ntwo\n"
    broken.png: not an image
    doc.pdf: "%PDF-1.4\n"
    old.doc: text
    $config/opencode.json:
      formatter:
        upper: {command: [./upper, $FILE], extensions: [.txt], environment: {MARK: end}}
        missing: {command: [nonexistent, $FILE], extensions: [.txt]}
        gofmt: {command: [bin/gofmt, -w, $FILE]}
  script:
    turns:
      - steps:
          - write: {path: b.txt, content: "new\n"}
          - edit: {path: a.txt, old: two, new: three}
          - write: {path: main.go, content: "package main\n"}
          - shell: *png
          - read: dot.png
          - read: broken.png
          - read: doc.pdf
          - read: old.doc
      - reply: Seen.
  run:
    - opencode run --format json --title Test hello
    - opencode run --format json --title Test look --file dot.png doc.pdf old.doc bin
    - opencode run --format json --title Test look --file broken.png
  compare: *parts

commands:
  git: false
  files:
    $config/commands/check.md: "---\ndescription: Check it\nagent: critic\n---\nCheck $1 with @$work/notes.txt and !`echo this`.\n"
    $config/commands/ask.md: "---\ndescription: Ask\n---\nRead @$work/notes.txt, not @nobody.\n"
    $config/commands/pass.md: "Ask @critic."
    $config/agents/critic.md: "---\ndescription: Objects\nmode: subagent\nmodel: anthropic/claude-haiku-4-5\n---\nObject.\n"
    $config/skills/tidy/SKILL.md: "---\nname: tidy\ndescription: Tidies up\n---\nPut things away.\n"
    notes.txt: A note.
  script:
    turns:
      - {when: {prompt: Check a with, model: claude-haiku-4-5, system: Object.}, steps: [{shell: echo hi}, {say: Bad.}]}
      - {when: {prompt: Read @, context: A note.}, reply: Read.}
      - {when: {prompt: Ask @critic}, reply: Asked.}
      - {when: {prompt: Put things away.}, reply: Tidied.}
  run:
    - opencode run --format json --title Test --command check a
    - cmd: opencode serve --port 0
      talk:
        - expect: listening on (?P<url>\S+)
        - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
        - http: {to: POST $url/session/$session/command, body: {command: ask, arguments: ""}}
        - http: {to: POST $url/session/$session/command, body: {command: pass, arguments: ""}}
        - http: {to: POST $url/session/$session/command, body: {command: tidy, arguments: now}}
        - signal: SIGTERM
  compare: *parts

context:
  git: false
  files:
    AGENTS.md: From agents.
    CLAUDE.md: From the other.
    docs/rules/a.md: From rules.
    sub/AGENTS.md: From below.
    sub/a.txt: From a plain file.
    $config/AGENTS.md: From global.
    $config/opencode.json: {instructions: ["docs/**/*.{md,txt}"]}
    $config/skills/tidy/SKILL.md: "---\nname: tidy\ndescription: From a description.\n---\nFrom a skill.\n"
    $config/skills/tidy/run.sh: ""
  script:
    turns:
      - when: {context: From agents., not: {context: From a skill.}}
        steps: [{skill: tidy}, {read: sub/a.txt}, {plan: [{text: One, status: completed}, {text: Two}]}, {say: Done.}]
      - {when: {context: From the other.}, reply: Wrong., optional: true}
      - {when: {context: From a plain file.}, reply: Wrong., optional: true}
      - {when: {context: From rules.}, reply: Rules.}
      - {when: {context: From global.}, reply: Global.}
      - {when: {context: From a description.}, reply: Description.}
      - {when: {context: From a skill.}, reply: Skill.}
      - {when: {context: From below.}, reply: Below.}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - &prompt {http: {to: POST $url/session/$session/message, body: {parts: [{type: text, text: hello}]}}}
      - *prompt
      - *prompt
      - *prompt
      - *prompt
      - *prompt
      - http: GET $url/session/$session/todo
      - signal: SIGTERM
  compare: *parts
