_run: &run opencode run --format json --title Test hello

kinds:
  git: false
  script:
    turns:
      - steps: [{fail: auth}]
      - steps: [{fail: model_not_found}]
      - steps: [{fail: rate_limit}]
      - steps: [{fail: overloaded}]
      - steps: [{fail: server}]
      - steps: [{fail: context_length}]
      - steps: [{fail: auth}]
  run: [*run, *run, *run, *run, *run, *run, opencode run --title Test hello]

midway:
  git: false
  script:
    turns:
      - steps: [{retry: overloaded}, {say: Recovered.}]
      - steps: [{say: Starting.}, {retry: overloaded}, {say: Recovered.}]
      - steps: [{say: Starting.}, {fail: auth}]
      - steps: [{shell: echo hi}, {fail: auth}]
  run: [*run, *run, *run, *run]

unknown-model:
  run: opencode run --format json --title Test --model anthropic/nonsense hello
