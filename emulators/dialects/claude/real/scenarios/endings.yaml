_schema: &schema
  type: object
  properties: {good: {type: boolean}, grade: {enum: [a, b]}}
  required: [good]
  additionalProperties: false
_shaped: &shaped {cmd: [claude, -p, go, --output-format, stream-json, --verbose, --json-schema, *schema]}
_stream: &stream claude -p go --output-format stream-json --verbose --model claude-sonnet-4-6

structured:
  script:
    turns:
      - steps: [{answer: {grade: c, extra: 1}}, {say: Again.}, {answer: {good: true}}]
      - reply: {good: false}
  run: [*shaped, {cmd: [claude, -p, go, --json-schema, *schema]}]

structured-misses:
  script:
    turns:
      - reply: Only prose.
      - reply: {good: maybe}
      - steps: [&misfit {answer: {good: 1}}, *misfit, *misfit, *misfit, *misfit, {answer: {good: true}}]
  run: [*shaped, *shaped, *shaped]

schema-checks:
  steps: [{answer: {a: xyz, b: [1, 1, 2, 1], c: {p: 1, qq: 2}, d: [x, x], e: [1, 2], f: null}}]
  run:
    - cmd: [claude, -p, go, --json-schema, {type: object, $schema: "https://json-schema.org/draft/2020-12/schema"}]
    - cmd: [claude, -p, go, --json-schema, {required: a, properties: {a: {type: text, minLength: -1}}}]
    - cmd: [claude, -p, go, --json-schema, {type: object, properties: {a: {prefixItems: []}}}]
    - cmd: [claude, -p, go, --json-schema, {type: object, properties: {a: {type: string, pattern: '[\w-.]'}}}]
    - cmd: [claude, -p, go, --output-format, json, --json-schema, {properties: {a: {type: [string, array]}}}]
    - cmd: claude --input-format stream-json --output-format stream-json --verbose
      talk:
        - send: {type: control_request, request_id: a, request: {subtype: initialize, jsonSchema: {x-own: 1}}}
        - send: {type: user, message: {role: user, content: go}}
        - expect: {type: result}
    - cmd:
        - claude
        - -p
        - go
        - --output-format=stream-json
        - --verbose
        - --max-turns=1
        - --json-schema
        - type: object
          properties:
            a: {type: string, maxLength: 1, pattern: '^\p{Lu}', const: k}
            b: {type: array, uniqueItems: true, minItems: 9, contains: {type: string}}
            c: {type: object, propertyNames: {maxLength: 1}, dependencies: {p: [r, s], qq: {required: [t]}}}
            d: {type: array, items: {type: string}, uniqueItems: true}
            e: {type: array, contains: {$ref: "#/properties/d/items"}}
            f: {type: string, nullable: true}

turn-limit:
  steps: [{shell: echo 1}, {shell: echo 2}, {shell: echo 3}, {say: Done.}]
  run: [claude -p go --output-format stream-json --verbose --max-turns 2, claude -p go --max-turns 1]

budget:
  script: {default: {reply: Dear., usage: {input: 200000, output: 50000}}}
  run:
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --max-budget-usd 2.5
      talk:
        - &go {send: {type: user, message: {role: user, content: go}}}
        - &result {expect: {type: result}}
        - *go
        - *result
        - *go
        - *result
    - claude -p go --max-budget-usd 1

failures:
  script:
    turns:
      - steps: [{fail: auth}]
      - steps: [{fail: rate_limit}]
      - steps: [{fail: overloaded}]
      - steps: [{shell: echo stands}, {fail: server}]
      - steps: [{fail: context_length}]
      - steps: [{fail: model_not_found}]
      - steps: [{fail: model_not_found}]
      - steps: [{fail: auth}]
  run: [*stream, *stream, *stream, *stream, *stream, *stream, claude -p go --output-format stream-json --verbose, claude -p go]

failure-after-text:
  script:
    turns:
      - steps: [{say: Begun.}, {fail: server}]
      - steps: [{say: Begun.}, {fail: overloaded}]
      - steps: [{say: Begun.}, {fail: rate_limit}]
      - steps: [{say: Begun.}, {fail: auth}]
      - steps: [{say: Begun.}, {fail: context_length}]
      - steps: [{say: Begun.}, {fail: model_not_found}]
  run: [*stream, *stream, *stream, *stream, *stream, *stream]

retry-after-text:
  steps: [{say: Begun.}, {retry: overloaded}, {say: Through.}]
  run: *stream

late-overflow:
  script: {turns: [{reply: First.}, {steps: [{fail: context_length}]}, {steps: [{shell: echo hi}, {fail: context_length}]}]}
  run: [claude -p one, claude -p two --continue --output-format stream-json --verbose, *stream]

retries:
  steps: [{retry: overloaded}, {retry: rate_limit}, {say: Through.}]
  run: claude -p go --output-format stream-json --verbose --include-partial-messages

miss:
  script: {turns: [{when: {prompt: something else}, reply: Never.}]}
  run: *stream

further-failures:
  files: {hooks.json: {hooks: {StopFailure: [{hooks: [{type: command, command: "$hook; touch $root/failed"}]}]}}}
  script:
    turns:
      - steps: [{fail: {kind: usage_limit, resets_in: 3600}}]
      - steps: [{say: Part.}, {fail: {kind: usage_limit, message: No more today.}}]
      - steps: [{say: Part.}, {fail: invalid_request}]
      - steps: [{say: Part.}, {retry: max_tokens}, {say: The rest.}]
      - steps: [{say: Part.}, {fail: {kind: refusal, message: Not this.}}]
      - steps: [{fail: refusal}]
      - steps:
          - subagent: {name: long, task: Write., steps: [{say: Part.}, {fail: max_tokens}]}
          - subagent: {name: unwilling, task: Refuse., steps: [{fail: refusal}]}
          - say: Done.
      - steps: [{say: Part.}, {fail: max_tokens}]
      - steps: [{fail: {kind: invalid_request, message: Bad field.}}]
      - steps: [{fail: refusal}]
  run:
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --include-partial-messages
      talk:
        - send: {type: user, message: {role: user, content: one}}
        - expect: {type: result}
        - send: {type: user, message: {role: user, content: two}}
        - expect: {type: result}
        - send: {type: user, message: {role: user, content: three}}
        - expect: {type: result}
        - send: {type: user, message: {role: user, content: four}}
        - expect: {type: result}
        - send: {type: user, message: {role: user, content: five}}
        - expect: {type: result}
        - send: {type: user, message: {role: user, content: six}}
        - expect: {type: result}
    - claude -p seven --output-format stream-json --verbose
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --settings hooks.json
      talk: [{send: {type: user, message: {role: user, content: eight}}}, {expect: {type: result}}, {exists: $root/failed}]
    - claude -p nine --output-format stream-json --verbose --model sonnet
    - claude -p ten --output-format stream-json --verbose
