refused:
  run:
    - pi --bogus
    - pi -p --bogus one --model=x
    - pi -z
    - pi --mode xml
    - pi --mode
    - pi --mode rpc @file
    - pi -p --model
    - pi -p --name
    - pi -p --tools read,+ls
    - pi -p -e missing.js hello
    - pi --version

refused-sessions:
  run:
    - pi -p --session absent hello
    - pi -p --fork absent hello
    - pi -p --session-id .bad hello
    - pi -p --session-id a --continue --resume hello
    - pi -p --fork a --no-session hello
    - pi -p --session-id one hello
    - pi -p --fork one --session-id one hello

models:
  script: {default: {reply: ok}}
  run:
    - pi -p --model nope/x hello
    - pi -p --provider nope --model x hello
    - pi -p --provider anthropic hello
    - pi --mode json --model anthropic/unlisted hello
    - pi --mode json --model haiku-4-5:xhigh hello
    - pi --mode json --provider anthropic --model sonnet --thinking ultra hello

model-list:
  files:
    $config/models.json:
      providers:
        gateway: {baseUrl: "http://127.0.0.1:9", api: anthropic-messages, apiKey: made-up, models: [{id: own/model}]}
  run:
    - pi --list-models
    - pi --list-models haiku
    - pi --list-models zzz
    - pi auth check --provider anthropic --json
    - pi auth check --provider openai --json
    - pi auth check --provider nope --json
    - pi auth check
    - cmd: pi --mode rpc --provider gateway --model own/model
      talk:
        - send: {type: get_state}
        - expect: {type: response}
        - send: {type: cycle_thinking_level}
        - expect: {type: response}
        - send: {type: get_available_models}
        - expect: {type: response}

tool-lists:
  steps: [{write: {path: a.txt, content: one}}, {tool: {name: ls, input: {}}}]
  run:
    - pi --mode json --no-session --exclude-tools bash,edit,write,powershell hello
    - pi --mode json --no-session --tools ls,read,unknown hello
    - pi --mode json --no-session --tools +grep,+find,-bash hello
