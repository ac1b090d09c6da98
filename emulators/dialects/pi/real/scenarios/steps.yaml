_json: &json pi --mode json --model anthropic/claude-sonnet-4-6 one

parallel:
  files:
    a.txt: one
    ext.js: |
      import { existsSync } from "node:fs";
      const parameters = { type: "object", properties: {} };
      const said = (text, more) => ({ content: [{ type: "text", text }], ...more });
      export default (pi) => {
        let release;
        const released = new Promise((resolve) => (release = resolve));
        pi.on("tool_call", ({ input }) => (input.path === ".env" ? { block: true, reason: "No." } : undefined));
        pi.on("tool_execution_end", ({ toolName }) => void (toolName === "write" && setTimeout(release, 50)));
        pi.registerTool({ name: "slow", description: "Waits.", parameters, execute: () => released.then(() => said("late")) });
        pi.registerTool({ name: "last", description: "Ends.", parameters, executionMode: "sequential",
          execute: async () => said(String(existsSync("c.txt")), { terminate: true }) });
      };
  steps:
    - parallel:
        - tool: {name: slow}
        - {read: .env, expect: refused}
        - write: {path: b.txt, content: two}
        - {plan: [{text: skipped}], expect: refused}
    - {shell: touch never, background: true, expect: refused}
    - parallel: [{write: {path: c.txt, content: three}}, {tool: {name: last}}, {read: a.txt}]
    - parallel: [{tool: {name: last}}, {tool: {name: last}}]
    - say: Never said.
  run: pi --mode json --model anthropic/claude-sonnet-4-6 -e ./ext.js one
  compare: $config/sessions/*/*.jsonl

parallel-aborted:
  files:
    ext.js: |
      export default (pi) => pi.registerTool({ name: "alone", description: "Runs alone.", executionMode: "sequential",
        parameters: { type: "object", properties: {} }, execute: async () => ({ content: [] }) });
  steps:
    - parallel: [{shell: touch started; sleep 60}, {tool: {name: alone}}]
  run:
    cmd: pi --mode rpc --model anthropic/claude-sonnet-4-6 -e ./ext.js
    talk:
      - send: {type: prompt, message: one}
      - exists: started
      - send: {type: abort}
      - expect: {command: abort}

skills-and-context:
  files:
    AGENTS.md: Use tabs.
    notes.txt: An attached note.
    $config/skills/tidy/SKILL.md: "---\ndescription: Tidies up.\n---\nSort the imports.\n"
    ext.js: |
      export default (pi) => {
        pi.on("before_agent_start", () => ({ message: { customType: "note", content: "Before the run.", display: false } }));
        pi.on("context", ({ messages }) => ({
          messages: [{ role: "user", content: "For this request.", timestamp: 1 }, ...messages] }));
      };
  script:
    turns:
      - {when: {context: first}, reply: The prompt is no context., optional: true}
      - {when: {context: Sort the imports., turn: 1}, reply: The skill is not read yet., optional: true}
      - when: {context: Use tabs., turn: 1}
        steps: [{skill: tidy}, {skill: missing, expect: failed}, {shell: ls, output: a}, {say: Tidied.}]
      - {when: {context: Sort the imports.}, reply: From the skill.}
      - {when: {context: An attached note.}, reply: From the file.}
      - {when: {context: Before the run.}, reply: From a message.}
      - {when: {context: For this request.}, reply: From a handler.}
    default: {reply: Nothing fits.}
  run: pi --mode json --model anthropic/claude-sonnet-4-6 -e ./ext.js @notes.txt first second third fourth fifth

compact:
  script:
    turns:
      - steps: [{write: {path: a.txt, content: one}}, {compact: After a call.}, {say: Done.}]
      - steps: [{say: Half.}, {compact: After a text.}, {read: a.txt}, {say: Whole.}]
      - steps: [{compact: At the start.}, {say: Done.}, {compact: At the end.}]
      - reply: Later.
  run: pi --mode json --model anthropic/claude-sonnet-4-6 one two three four
  compare: $config/sessions/*/*.jsonl

further-failures:
  files:
    $config/settings.json: {retry: {baseDelayMs: 10, maxRetries: 1}}
  script:
    turns:
      - {when: {prompt: cut}, steps: [{say: Half}, {fail: max_tokens}], times: always}
      - {when: {prompt: refused}, steps: [{fail: refusal}], times: always}
      - steps: [{say: Half}, {fail: {kind: refusal, message: Not that.}}]
      - steps: [{fail: {kind: usage_limit, resets_in: 3600}}]
      - steps: [{fail: {kind: usage_limit, message: Quota exceeded.}}]
      - steps: [{fail: {kind: invalid_request, message: No such field.}}]
  run:
    - pi --mode json --model anthropic/claude-sonnet-4-6 cut refused one two three four
    - pi -p cut
    - pi -p refused

cut-answer-compacted:
  files:
    $config/settings.json: {compaction: {keepRecentTokens: 1}}
  steps: [{say: Half}, {fail: max_tokens}]
  run: *json

compact-switched-off:
  files:
    $config/settings.json: {compaction: {enabled: false}}
  steps: [{read: x}, {compact: S}, {say: never}]
  run: [pi --mode json --model anthropic/claude-sonnet-4-6 one, pi -p two]

parallel-commands:
  steps:
    - parallel: [{shell: "touch a; until [ -e go ]; do sleep 0.05; done"}, {shell: "until [ -e a ]; do sleep 0.05; done"}]
    - parallel: [{shell: touch started; sleep 60}, {shell: "until [ -e started ]; do sleep 0.05; done"}]
  run:
    cmd: pi --mode rpc --model anthropic/claude-sonnet-4-6
    talk:
      - send: {type: prompt, message: one}
      - expect: {type: tool_execution_end}
      - touch: go
      - expect: {type: turn_end}
      - expect: {type: tool_execution_end}
      - send: {type: abort}
      - expect: {command: abort}
