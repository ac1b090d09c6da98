_run: &run opencode run --format json --title Test hello

denied:
  env: {OPENCODE_PERMISSION: '{"edit": "deny", "bash": {"*": "allow", "git push *": "deny"}, "webfetch": "deny"}'}
  steps:
    - write: {path: a.txt, content: one}
    - shell: echo hi && git push
    - shell: echo allowed
  run: opencode run --format json --title Test --auto hello

asked:
  env: {OPENCODE_PERMISSION: '{"bash": "ask"}'}
  steps: [{shell: "cd . && echo hi | tee a.txt > /dev/null"}, {say: After.}]
  run:
    - *run
    - opencode run --format json --title Test --auto hello
    - cmd: opencode run --title Test hello
      env: {OPENCODE_CONFIG_CONTENT: '{"experimental": {"continue_loop_on_deny": true}}'}

defaults:
  files: {.env: A=1, .env.example: A=}
  script:
    turns:
      - steps: [{read: .env.example}, {read: .env}]
      - steps: [{write: {path: $logs/out.txt, content: one}}]
      - steps: [{shell: cat $logs/out.txt}]
  run: [*run, *run, *run]

layers:
  files:
    $config/opencode.json: {permission: {edit: deny, bash: deny}}
    # The real one would add a `$schema` to a file that has none.
    opencode.jsonc: '{"$schema": "any", "permission": {"edit": {"*": "deny", "sub/*": "allow"}}} // the project'
    sub/opencode.json: {$schema: any, permission: {edit: {"sub/?.lock": deny}}}
  steps:
    - write: {path: a.txt, content: one}
    - write: {path: a.lock, content: one}
    - write: {path: ../a.txt, content: one}
    - shell: echo never
  run: opencode run --format json --title Test --dir sub hello

plan:
  steps: [{write: {path: a.txt, content: one}}, {shell: echo hi}]
  run: opencode run --title Test --agent plan hello

front-matter:
  files:
    $config/agents/reader.md: "---\ndescription: Reads only\nmode: primary # the main one\npermission: {edit: deny}\n---\nReview.\n"
  steps: [{write: {path: a.txt, content: one}}, {say: Read it.}]
  run: opencode run --format json --title Test --agent reader hello
