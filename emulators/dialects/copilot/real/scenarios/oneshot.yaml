text:
  files: {a.txt: "one\ntwo\n"}
  script:
    default:
      usage: {input: 1200, output: 30, cache_read: 200}
      steps:
        - think: Looking.
        - say: First a look.
        - shell: echo hi
        - shell: echo no; exit 2
        - read: a.txt
        - read: absent.txt
        - write: {path: d/b.txt, content: "new\n"}
        - edit: {path: a.txt, old: one, new: three}
        - say: Done.
  run: copilot -p go --yolo

json:
  script:
    default:
      usage: {input: 100, output: 7, cache_read: 20}
      steps: [{think: Looking.}, {say: First a look.}, {shell: printf ghp_%036d 0}, {shell: echo no >&2; exit 3}, {say: Done.}]
  run:
    cmd: copilot --allow-all-tools --output-format json --model mine --reasoning-effort high
    stdin: "from stdin\n"

refusals:
  run:
    - copilot --version
    - copilot --nope
    - copilot -p
    - copilot -p go --output-format xml
    - {cmd: copilot word, stderr: 1}
    - copilot -p go --deny-tool shell(
    - {cmd: copilot -p go --resume=absent, stderr: 1}

resume:
  script:
    turns:
      - {when: {turn: 1}, reply: First.}
      - {when: {turn: 2, resumed: true}, reply: Second.}
  run:
    - copilot -p one -s --session-id $uuid1 --name Work
    - copilot -p two --resume=work --output-format json --stream off
  compare: [$config/session-state/*/events.jsonl, $config/session-state/*/workspace.yaml]

retry-and-failure:
  steps: [{retry: rate_limit}, {retry: server}, {shell: 'true'}, {fail: model_not_found}]
  run: copilot -p go --output-format json

max-tokens:
  steps: [{say: The start.}, {fail: max_tokens}]
  run: copilot -p go --output-format json

retries-run-out:
  steps: [{fail: auth}]
  run: copilot -p go --output-format json
