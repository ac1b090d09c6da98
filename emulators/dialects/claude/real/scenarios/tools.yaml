_run: &run claude -p go --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash

shell:
  env: {CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1'}
  steps:
    - shell: echo out; echo err >&2; exit 3
    - shell: mkdir inner; cd inner
    - shell: pwd; echo $CLAUDECODE
    - shell: cd /
    - shell: grep absent /dev/null
    - shell: printf '\n\n padded \n\n'
    - shell: seq 20000
    - tool: {name: Bash, input: {command: sleep 60, timeout: 900}}
    - say: Done.
  run: *run

files:
  files: {empty.txt: '', inner/kept.txt: "one\ntwo\nthree\n", unread.txt: "one\ntwo\n"}
  steps:
    - write: {path: new/a.txt, content: "one\ntwo\n"}
    - write: {path: new/a.txt, content: "one\ntwo\ntwo\n"}
    - read: new/a.txt
    - tool: {name: Read, input: {file_path: inner/kept.txt, offset: 2, limit: 1}}
    - edit: {path: unread.txt, old: one, new: '1'}
    - read: empty.txt
    - read: missing.txt
    - read: inner
    - edit: {path: new/a.txt, old: one, new: '1'}
    - edit: {path: new/a.txt, old: absent, new: x}
    - edit: {path: new/a.txt, old: two, new: '2'}
    - edit: {path: missing.txt, old: a, new: b}
    - edit: {path: made.txt, old: '', new: made}
    - tool: {name: Edit, input: {file_path: new/a.txt, old_string: two, new_string: '2', replace_all: true}}
    - write: {path: inner, content: x}
    - say: Done.
  run: *run

search:
  files: {src/a.py: "one\ntwo\n", b.txt: "one\n"}
  steps:
    - tool: {name: Glob, input: {pattern: '*.py'}}
    - tool: {name: Grep, input: {pattern: tw.}}
    - tool: {name: Grep, input: {pattern: one, glob: '*.txt', output_mode: content}}
    - tool: {name: Grep, input: {pattern: absent}}
    - say: Done.
  run: claude -p go --output-format stream-json --verbose --tools Glob,Grep

search-options:
  files:
    .gitignore: "*.log\nbuild/\n!keep.log\n"
    .hidden: "one\n"
    a.txt: "one\ntwo\nthree\nfour\none one\n"
    build/made.txt: "one\n"
    crlf.txt: "one\r\n"
    keep.log: "one\n"
    run.log: "one\n"
    src/.ignore: "d.py\n"
    src/c.py: "One\n"
    src/d.py: "one\n"
  steps:
    - tool: {name: Grep, input: {pattern: one$, output_mode: content, -i: "true"}}
    - tool: {name: Grep, input: {pattern: one, output_mode: content, -A: 1, glob: "*.txt,*.log"}}
    - tool: {name: Grep, input: {pattern: o.e, output_mode: content, -o: true, -n: false, path: a.txt}}
    - tool: {name: Grep, input: {pattern: one.two, output_mode: content, multiline: true}}
    - tool: {name: Grep, input: {pattern: one, output_mode: content, head_limit: 1, offset: 1}}
    - tool: {name: Grep, input: {pattern: one, output_mode: count, head_limit: 2}}
    - tool: {name: Grep, input: {pattern: "[[:alpha:]]ne", type: py}}
    - tool: {name: Grep, input: {pattern: one, glob: "*.txt"}}
    - tool: {name: Grep, input: {pattern: one, offset: 9}}
    - tool: {name: Glob, input: {pattern: "*.txt"}}
    - tool: {name: Glob, input: {pattern: ./src/c.*}}
    - say: Done.
  run:
    - touch -t 202001010000 crlf.txt
    - touch -t 202101010000 a.txt
    - claude -p go --output-format stream-json --verbose --tools Glob,Grep

search-errors:
  files: {a.txt: "one\n"}
  steps:
    - tool: {name: Grep, input: {pattern: "(?<=o)ne"}}
    - tool: {name: Grep, input: {pattern: "interface{}"}}
    - tool: {name: Grep, input: {pattern: 'one\ntwo'}}
    - tool: {name: Grep, input: {pattern: one, path: absent}}
    - tool: {name: Grep, input: {pattern: one, head_limit: -1}}
    - tool: {name: Grep, input: {pattern: one, include: "*.txt"}}
    - tool: {name: Glob, input: {pattern: "[a"}}
    - tool: {name: Glob, input: {pattern: "*", path: absent}}
    - tool: {name: Glob, input: {pattern: "*", path: a.txt}}
    - say: Done.
  run: claude -p go --output-format stream-json --verbose --tools Glob,Grep

misuse:
  steps:
    - tool: {name: Nope}
    - tool: {name: Bash}
    - tool: {name: Bash, input: {command: 3}}
    - tool: {name: WebSearch, input: {query: anything}}
    - say: Done.
  run: claude -p go --output-format stream-json --verbose --disallowedTools WebSearch
