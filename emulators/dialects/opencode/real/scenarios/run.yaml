json:
  script:
    turns:
      - steps: [{think: Plan it.}, {say: " Writing. "}, {write: {path: sub/a.txt, content: "one\n"}}, {shell: ls sub}]
        usage: {input: 1200, output: 300, cache_read: 50, cache_write: 7}
  run: opencode run --format json --thinking --title Test --variant high hello
  compare:
    - {sqlite: $data/opencode.db, query: "select data from part order by id"}
    - {sqlite: $data/opencode.db, query: "select data from message where data like '%\"assistant\"%' order by id"}
    - sqlite: $data/opencode.db
      query: >-
        select id, parent_id, directory, path, title, version, agent, model, permission, cost, tokens_input,
        tokens_output, tokens_reasoning, tokens_cache_read, tokens_cache_write, time_created from session

default-format:
  files: {a.txt: "one\n"}
  steps:
    - think: Plan it.
    - say: " Looking. "
    - shell: echo a; exit 3
    - shell: "true"
    - read: a.txt
    - tool: {name: read, input: {filePath: a.txt, limit: 1}}
    - read: nowhere
    - write: {path: b.txt, content: "  two\n"}
    - edit: {path: b.txt, old: two, new: three}
    - edit: {path: b.txt, old: two, new: three}
    - tool: {name: nonsense, input: {}}
    - tool: {name: todowrite, input: {todos: [{content: Test, status: in_progress, priority: high}]}}
    - subagent: {name: explore, task: Look, steps: [{say: Seen.}]}
    - say: Done.
  run: opencode run --thinking --agent nobody hello

prompt:
  git: false
  files: {sub/notes.txt: "one\n"}
  run:
    - {cmd: [opencode, run, two "words", one, --title=, --dir, sub, --format=json], stdin: "piped\n"}
    - opencode run --no-thinking --title Files --agent general -f sub/notes.txt sub -- --dashed
  compare:
    - {sqlite: $data/opencode.db, query: "select data from part order by id"}
    - {sqlite: $data/opencode.db, query: "select title, directory, agent from session order by time_created"}

command:
  git: false
  files:
    $config/opencode.json: {command: {greet: {template: "Greet $1 and then $2."}}}
    $config/commands/part.md: "---\ndescription: Leave\nagent: plan\n---\nSay goodbye.\n"
  run:
    - opencode run --title A --command greet Ann Bo Cy
    - opencode run --title B --command part now
    - opencode run --title C --command nothing --format json
  compare: {sqlite: $data/opencode.db, query: "select data from part order by id"}

interrupted:
  steps: [{shell: touch started}, {wait: {file: $root/never}}]
  run:
    cmd: opencode run --format json --title Test hello
    talk: [{close: stdin}, {expect: {type: step_finish}}, {signal: SIGINT}]
