_sessions: &sessions $config/sessions/*/*.jsonl

json:
  script:
    turns:
      - steps: [{think: Hm.}, {say: Writing.}, {write: {path: a.txt, content: one}}, {say: "Done: né ✓ a\u2028b"}]
        usage: {input: 1200, output: 300, cache_read: 4000, cache_write: 500}
  run: pi --mode json --model anthropic/claude-sonnet-4-6 hello
  compare: *sessions

text:
  script:
    default: {steps: [{say: Looking.}, {shell: "true"}, {say: {template: "heard {prompt}"}}, {say: Twice.}]}
  files: {note.txt: "a note"}
  run:
    - pi -p one two
    - {cmd: pi -p @note.txt there, stdin: "  piped \n"}
    - pi -p
    - pi -p @absent.txt
    - [pi, -p, "---\nfront: matter"]

default-model-and-instructions:
  files:
    AGENTS.md: Be brief.
    more.txt: From a file.
  run:
    - pi --mode json --append-system-prompt more.txt --append-system-prompt Plain. --name "my work" hello
    - pi --mode json --no-session --system-prompt Mine. --no-context-files --no-tools --thinking off hello

skills-and-templates:
  files:
    $config/prompts/fix.md: "---\ndescription: Fixes it\n---\nFix $1, then ${2:-rest}: $ARGUMENTS"
    .pi/skills/tidy/SKILL.md: "---\nname: tidy\ndescription: Tidies up\n---\nTidy everything."
  run:
    - cmd: pi --mode rpc --approve --model anthropic/claude-sonnet-4-6
      talk:
        - send: {type: get_commands}
        - expect: {type: response}
        - send: {type: prompt, message: '/fix "the parser"'}
        - expect: {type: agent_settled}
        - send: {type: prompt, message: /skill:tidy now}
        - expect: {type: agent_settled}
    - pi --mode json --model anthropic/claude-sonnet-4-6 "/skill:tidy untrusted"

streaming: # the model goes on only once the client has seen the message so far
  script:
    turns:
      - steps: [{wait: {file: $root/first}}, {think: Hm.}, {say: Half.}, {wait: {file: $root/second}}]
        usage: {input: 1200, output: 300, cache_read: 4000, cache_write: 500}
  run:
    cmd: pi --mode json --no-session --model anthropic/claude-sonnet-4-6 hello
    talk:
      - close: stdin
      - touch: $root/first
      - expect: {assistantMessageEvent: {type: text_end}}
      - touch: $root/second

files-as-people-write-them:
  files:
    AGENTS.md: "\uFEFFUse tabs.\r\nAlways.\r\n"
    sub/CLAUDE.md: Inner.
    sub/AGENTS.md: ""
    $config/AGENTS.md: Global.
    $config/prompts/fix.md: "\uFEFF---\r\ndescription: Fixes\r\nargument-hint: <file>\r\n---\r\nFix $1 and ${@:2} $10 $ARGUMENTS\r\n"
    $config/prompts/bad.md: "---\nargument-hint: [a] [b]\n---\nLeft out."
    $config/prompts/deep/x.md: nested
    $config/skills/a/SKILL.md: "---\nname: Bad_Name\ndescription: 'A <b> & \"c\"'\n---\nBody\n"
    $config/skills/b/SKILL.md: "---\ndescription: >\n  folded\n  text\ndisable-model-invocation: true\n---\nHidden\n"
    $config/skills/loose.md: "---\ndescription: loose\n---\nLoose\n"
    $config/skills/c/d/SKILL.md: "\uFEFF---\r\ndescription: crlf\r\n---\r\nOne\r\nTwo\r\n"
    $config/skills/e/SKILL.md: "---\ndescription: [broken\n---\nx\n"
    $config/skills/f/SKILL.md: "---\ndescription: Use when: a colon\n---\nx\n"
  run:
    - cmd: [pi, --mode, json, --model, anthropic/claude-sonnet-4-6, "/fix 'a b' c \"d e\"", "/skill:b now", "/skill:d", "/x", "/fix\nline two", "/skill:Bad_Name\tx"]
      cwd: sub
    - cmd: pi --mode rpc
      talk: [{send: {type: get_commands}}, {expect: {type: response}}]
