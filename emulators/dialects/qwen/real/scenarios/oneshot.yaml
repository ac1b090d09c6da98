# One prompt, in each output format.

text-and-json:
  script:
    turns:
      - when: {prompt: [from stdin, hello]}
        steps: [{say: First.}, {shell: echo one}, {think: Hm.}, {say: "Héllo.\n"}]
      - steps: [{write: {path: a.txt, content: "one\ntwo\n"}}, {shell: exit 3}, {say: Done.}]
        usage: {input: 100, output: 20, cache_read: 30}
  run:
    - {cmd: qwen -p hello, stdin: from stdin}
    - qwen write it -o json --yolo

partial-messages:
  script:
    default:
      steps:
        - think: Let me see.
        - say: Looking.
        - parallel: [{shell: echo one}, {read: a.txt}]
        - say: Done.
      usage: {input: 100, output: 20, cache_read: 30}
  files: {a.txt: "one\ntwo\n"}
  run: qwen -p hello -o stream-json --include-partial-messages --approval-mode yolo -m other-model

structured-output:
  script:
    turns:
      - {when: {schema: true}, steps: [{answer: {good: 3.5}}, {answer: {good: true}}], usage: {input: 9, output: 2}}
      - {when: {schema: true}, reply: Only words., usage: {input: 9, output: 2}}
  run:
    - cmd: &shaped
        [qwen, -p, judge, -o, stream-json, --json-schema, {type: object, properties: {good: {type: boolean}}, required: [good]}]
    - cmd: *shaped

refusals:
  run:
    - qwen --version
    - {cmd: qwen --nonsense, stderr: 1}
    - {cmd: qwen -p hello --yolo --approval-mode plan, stderr: 1}
    - qwen -p hello --resume $uuid1
    - qwen

sessions:
  script:
    turns:
      - {when: {turn: 1}, steps: [{think: Hm.}, {say: Look.}, {shell: echo one}, {write: {path: a, content: a}}, {say: One.}], usage: {input: 10, output: 1}}
      - {when: {turn: 2, resumed: true}, reply: Two., usage: {input: 20, output: 2}}
      - {when: {turn: 3}, reply: Three., usage: {input: 30, output: 3}}
  run:
    - qwen -p one --session-id $uuid1 --allowed-tools Shell
    - qwen -p two --continue -o stream-json
    - qwen -p three --resume $uuid1 --fork-session -o stream-json
  compare: $config/projects/*/chats/$uuid1.jsonl

tools:
  files: {old.txt: "one\ntwo\ntwo\n", src/a.py: "x = 1\n", empty.txt: ""}
  script:
    default:
      usage: {input: 10, output: 1}
      steps:
        - shell: echo out; sleep 0.1; echo err >&2; sleep 0.1  # qwen may lose the output of a command that ends at once
        - shell: ": nothing"
        - shell: echo bad; sleep 0.1; exit 3
        - shell: grep nothing old.txt
        - shell: sleep 5
        - tool: {name: run_shell_command, input: {command: pwd; sleep 0.1, directory: $work/src}}
        - tool: {name: run_shell_command, input: {command: sleep 1, timeout: 50}}
        - edit: {path: old.txt, old: one, new: "1"}
        - write: {path: old.txt, content: lost}
        - read: old.txt
        - edit: {path: old.txt, old: one, new: "1"}
        - edit: {path: old.txt, old: two, new: "2"}
        - edit: {path: old.txt, old: three, new: "3"}
        - edit: {path: none.txt, old: a, new: b}
        - tool: {name: read_file, input: {file_path: $work/old.txt, offset: 1, limit: 1}}
        - write: {path: new/b.txt, content: "b\n"}
        - write: {path: new/b.txt, content: "c\n"}
        - read: new/b.txt
        - read: new/b.txt
        - shell: echo more >> new/b.txt
        - edit: {path: new/b.txt, old: c, new: d}
        - read: none.txt
        - read: src
        - read: empty.txt
        - tool: {name: read_file, input: {file_path: old.txt}}
        - tool: {name: read_file, input: {}}
        - tool: {name: glob, input: {pattern: "**/*.py"}}
        - tool: {name: grep_search, input: {pattern: TWO}}
        - tool: {name: glob, input: {pattern: "**/*.PY"}}
        - tool: {name: grep_search, input: {pattern: two, path: absent}}
        - tool: {name: nonsense, input: {}}
        - say: Done.
  run: qwen -p go -o stream-json --yolo

failures:
  script:
    turns:
      - {when: {prompt: auth}, steps: [{fail: auth}], times: always}
      - {when: {prompt: limit}, steps: [{fail: rate_limit}]}
      - {when: {prompt: quota}, steps: [{fail: usage_limit}]}
      - {when: {prompt: busy}, steps: [{fail: overloaded}]}
      - {when: {prompt: model}, steps: [{fail: model_not_found}]}
      - {when: {prompt: half}, steps: [{say: Half}, {fail: invalid_request}]}
      - {when: {prompt: again}, steps: [{retry: rate_limit}, {say: Fine.}], usage: {input: 5, output: 1}}
      - {when: {prompt: refuse}, steps: [{say: "No"}, {fail: refusal}]}
      - {when: {prompt: long}, steps: [{fail: context_length}]}
  run:
    - qwen -p auth
    - qwen -p auth -o json
    - cmd: qwen --input-format stream-json -o stream-json
      talk:
        - send: {type: user, message: {role: user, content: again}}
        - expect: {type: result}
        - send: {type: user, message: {role: user, content: limit}}
        - send: {type: user, message: {role: user, content: quota}}
        - send: {type: user, message: {role: user, content: busy}}
        - send: {type: user, message: {role: user, content: model}}
        - send: {type: user, message: {role: user, content: half}}
        - send: {type: user, message: {role: user, content: refuse}}
        - send: {type: user, message: {role: user, content: long}}
