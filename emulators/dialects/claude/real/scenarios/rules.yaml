_files: &files {a.txt: "one\n", old.tmp: '', src/m.py: "one\n", .env: "one\n", secret/key.txt: "one\n", $root/other/o.txt: "one\n"}
_links: &links sh -c 'ln -s ../other linked; ln -s secret/key.txt key-link'
_client: &client
  answer:
    - when: {type: control_request, request_id: $>id}
      do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: deny, message: Not that.}}}}
  talk: &turn [{send: {type: user, message: {role: user, content: go}}}, {expect: {type: result}}]

invalid:
  steps: [{shell: touch made.txt, if_refused: [{say: Refused.}]}, {say: Done.}]
  files:
    $config/settings.json: {permissions: {allow: [Write(src/**)], deny: [Nope, 'Bash(a*:*)']}}
    $root/invalid.json: {permissions: {allow: ['*', bash, Bash(), 'Read(a:*)']}}
  run:
    - claude -p go --permission-mode default --allowedTools '*,mcp__*,Bash(git * main)'
    - {cmd: claude -p go --setting-sources project --settings $root/invalid.json --disallowedTools Nope, stderr: 6}

denied-commands:
  files: *files
  steps:
    - shell: env touch b.txt
    - shell: echo b.txt | xargs touch
    - shell: MODE=test timeout 5 /usr/bin/touch b.txt
    - shell: for f in b; do touch $f; done
    - shell: sh -c 'touch unseen.txt'
    - shell: nice git push
    - shell: head -n 1 key-link
    - shell: cd secret && cat key.txt
    - shell: echo two >> src/m.py
    - shell: echo two > .npmrc
    - shell: rm -rf .
    - shell: cp -r src copy
    - shell: cp src/m.py copy.py
    - shell: cp .env kept
    - shell: sh -c 'rm src/m.py'
    - shell: (touch src/b.txt)
    - shell: (sed -i 1d src/m.py)
    - shell: cd linked && cat ../work/secret/absent
    - shell: echo one > b.txt && touch c.txt 2>&1 | wc -l
    - shell: timeout 5 false a && ls
    - shell: echo one && echo two
    - shell: echo one | sort
    - say: Done.
  run:
    - *links
    - cmd:
        [claude, -p, go, --output-format, stream-json, --verbose, --allowedTools, Bash, --settings,
         {permissions: {ask: ['Bash(git push:*)'],
           deny: [Bash(touch *), Bash(false a), Bash(echo * two), Bash(echo * | sort), Read(secret/**), Edit(src/**), Edit(/$work/kept/.env)]}}]

sources:
  files:
    <<: *files
    $config/settings.json: {permissions: {deny: [Read, Bash(make -s*), Edit(src/**)], allow: [Bash(false)]}}
    .claude/agents/helper.md: "---\nname: helper\ndescription: Helps.\ntools: Write, Grep, Glob\n---\nHelp.\n"
  script:
    turns:
      - when: {prompt: shell}
        steps:
          - write: {path: b.txt, content: one}
          - shell: exec make -s lint
          - shell: 'false'
          - shell: cd src && CI=1 export MODE=test
          - shell: cd src && sh -c 'rm m.py'
          - shell: touch linked/b.txt && echo one > .npmrc
          - say: Done.
      - steps: [{tool: {name: Grep, input: {pattern: one}}}, {say: Done.}]
  run:
    - *links
    - >-
      claude -p shell --output-format stream-json --verbose --permission-mode acceptEdits
      --disallowedTools 'Bash(* lint)' --allowedTools 'Bash(false)'
    - claude -p search --output-format stream-json --verbose --agent helper --disallowedTools Grep

asked-commands:
  files: *files
  steps:
    - shell: for n in 1 2; do echo one; done
    - shell: find . -name old.tmp -exec touch made.txt \;
    - shell: find . -name old.tmp -delete
    - shell: git log -n 1 --format=%s | sort -u
    - shell: git diff --output=b.txt
    - shell: echo ~
    - shell: CI=1 timeout 5 mkdir made
    - shell: mv a.txt b.txt
    - shell: cd src && touch b.txt
    - shell: cd $work && make lint && cat ../other/o.txt
    - shell: make lint 2>&1 | deploy
    - shell: make lint && echo one > ../other/b.txt
    - shell: ls && git push
    - shell: cd ./src && touch b.txt
    - say: Done.
  run:
    <<: *client
    cmd:
      [claude, --input-format, stream-json, --output-format, stream-json, --verbose, --permission-prompt-tool, stdio,
       --permission-mode, acceptEdits, --settings, {permissions: {allow: ['Bash(find:*)'], ask: [Bash(git push *)]}}]

joined-commands:
  files: *files
  steps:
    - shell: ls && export MODE=test
    - shell: 'false a # why'
    - shell: ls && time false a
    - shell: NODE_ENV=test find . -name a.txt -exec touch made.txt \;
    - shell: eval ls
    - shell: echo a.txt | xargs cat
    - shell: env sed -n 1p a.txt
    - shell: env mv a.txt b.txt
    - shell: time [ -d src ]
    - shell: CI=1 uniq -c
    - shell: rm key-link
    - shell: "touch a b\nls"
    - shell: deploy && touch .npmrc linked/b.txt
    - shell: deploy && touch .npmrc | wc -l
    - shell: cat ../other/o.txt && head ../other/o.txt | wc -l
    - shell: cd .; cat a.txt
    - shell: cd src; cat m.py
    - say: Done.
  run:
    - *links
    - <<: *client
      cmd:
        [claude, --input-format, stream-json, --output-format, stream-json, --verbose, --permission-prompt-tool, stdio,
         --settings, {permissions: {allow: [Bash(false a), 'Bash(find:*)', 'Bash(eval ls:*)', 'Bash(cat:*)'], deny: [Read(.env)]}}]

judged-modes:
  files: *files
  steps: [{shell: cp a.txt b.txt && rm b.txt}, {shell: sh -c true}, {read: src/m.py}, {write: {path: linked/b.txt, content: one}}, {say: Done.}]
  run:
    - *links
    - claude -p go --output-format stream-json --verbose --permission-mode auto --allowedTools 'Bash(* true),Edit(src/**)'
    - claude -p go --output-format json --permission-mode auto --model claude-sonnet-4-5
    - claude -p go --output-format json --permission-mode plan --model claude-sonnet-4-5

paths:
  files:
    <<: *files
    $config/settings.json: {permissions: {deny: [Read(.ENV), Read(secret/**), Edit(/a.txt), 'Agent(model:opus)', 'WebFetch(domain:*.test)']}}
  steps:
    - read: key-link
    - read: linked/o.txt
    - write: {path: src/.env, content: one}
    - write: {path: linked/b.txt, content: one}
    - write: {path: ../other/o.txt, content: two}
    - write: {path: .husky/pre-commit, content: one}
    - read: a.txt
    - shell: echo two >> a.txt
    - write: {path: a.txt, content: three}
    - shell: printf 'caf\351' > latin.txt
    - write: {path: latin.txt, content: one}
    - edit: {path: latin.txt, old: caf, new: tea}
    - tool: {name: Glob, input: {pattern: '**/key.txt'}}
    - tool: {name: Glob, input: {pattern: ../other/*}}
    - tool: {name: NotebookEdit, input: {notebook_path: $work/a.ipynb, cell_id: a, new_source: one}}
    - tool: {name: WebFetch, input: {url: 'https://docs.example.test/a', prompt: Read it.}}
    - say: Done.
  run:
    - *links
    - <<: *client
      cmd: >-
        claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio
        --permission-mode acceptEdits --allowedTools Glob

updates:
  files:
    <<: *files
    .claude/settings.local.json: {effortLevel: max, env: {PORT: 3000}, permissions: {deny: [bash, Read(x)], defaultMode: manual}}
  steps: [{shell: sh -c true}, {shell: sh -c true}, {shell: cat ../other/o.txt}, {shell: env true}, {shell: sh -c true}, {say: Done.}]
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio
    answer:
      - when: {request_id: $>id, request: {input: {command: $~^sh}}}
        do:
          send:
            type: control_response
            response:
              subtype: success
              request_id: $id
              response:
                behavior: allow
                updatedPermissions:
                  - {type: addRules, behavior: allow, destination: localSettings, rules: [{toolName: Bash, ruleContent: sh -c true}]}
                  - {type: addDirectories, directories: [$root/other], destination: session}
      - when: {type: control_request, request_id: $>id}
        do:
          send:
            type: control_response
            response:
              subtype: success
              request_id: $id
              response:
                behavior: allow
                updatedPermissions:
                  - {type: replaceRules, behavior: allow, destination: localSettings, rules: [{toolName: Bash, ruleContent: a (b)}]}
    talk: *turn
