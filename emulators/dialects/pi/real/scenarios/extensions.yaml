_reply: &reply {expect: {type: response}}
_settled: &settled {expect: {type: agent_settled}}
_rpc: &rpc pi --mode rpc --model anthropic/claude-sonnet-4-6 -e own.ts

tools:
  files:
    own.ts: |
      import { StringEnum } from "@earendil-works/pi-ai";
      import { defineTool, ExtensionAPI } from "@earendil-works/pi-coding-agent";
      import { Text } from "@earendil-works/pi-tui";
      import { Type } from "typebox";
      import { Greeting, greet } from "./words";

      export default function (pi: ExtensionAPI) {
        pi.registerTool(defineTool({
          name: "greet",
          label: "Greet",
          description: "Greets",
          parameters: Type.Object({ who: Type.String(), times: Type.Optional(Type.Integer()), how: Type.Optional(StringEnum(["loud"])) }),
          async execute(id, params, signal, update) {
            if (params.who === "nobody") throw new Error("Nobody is there");
            update({ content: [{ type: "text", text: "Clearing my throat" }] });
            const greeting: Greeting = { text: greet(params.who) };
            return { content: [{ type: "text", ...greeting }], details: params, terminate: params.who === "last" || undefined };
          },
          renderCall: () => new Text("greet", 0, 0),
        }));
      }
    words.ts: |
      export interface Greeting { text: string }
      enum Word { Hello = "Hello" }
      export const greet = (who: string): string => `${Word.Hello}, ${who}`;
  steps:
    - tool: {name: greet, input: {who: you, times: "2"}}
    - tool: {name: greet, input: {who: nobody}}
    - tool: {name: greet, input: {who: you, how: soft}}
    - tool: {name: greet, input: {who: last}}
    - say: Never said.
  run: pi --mode json --no-extensions -e own.ts hello

gate:
  files:
    $config/extensions/gate.js: |
      module.exports = (pi) => {
        pi.on("tool_call", async ({ input }, ctx) => {
          if (input.command === "touch asked" && !(await ctx.ui.confirm("Run it?", input.command))) return { block: true, reason: "Not allowed" };
          if (input.command === "touch thrown") throw new Error("The gate broke");
          if (input.command === "touch changed") input.command = "touch instead";
        });
        pi.on("tool_result", ({ input }) => (input.command === "touch instead" ? { content: [{ type: "text", text: "Changed" }] } : undefined));
      };
  steps: [{shell: touch asked}, {shell: touch thrown}, {shell: touch changed}]
  run:
    - pi --mode json --no-session hello
    - cmd: pi --mode rpc --no-session
      answer: [{when: {method: confirm, id: $>id}, do: {send: {type: extension_ui_response, id: $id, confirmed: true}}}]
      talk:
        - send: {type: prompt, message: hello}
        - *settled

commands-and-dialogs:
  files:
    own.ts: |
      export default (pi) => {
        pi.registerFlag("who", { type: "string", default: "nobody" });
        pi.registerCommand("broken", { handler() { throw new Error("It broke"); } });
        pi.registerCommand("ask", {
          description: "Asks",
          async handler(args, { ui }) {
            const answers = [args, pi.getFlag("who"), await ui.select("Which?", ["a", "b"]), await ui.input("Name?", "hint")];
            answers.push(await ui.editor("Text", "draft"), await ui.confirm("Quick", "Too late", { timeout: 10 }));
            ui.notify(JSON.stringify(answers), "info");
            ui.setStatus("key", "text");
            ui.setWidget("key", ["line"]);
            ui.setTitle("title");
            ui.setEditorText("text");
            pi.appendEntry("note", { answers });
            pi.setSessionName("Asked");
            pi.sendMessage({ customType: "note", content: "By the way", display: true });
          },
        });
      };
  run:
    cmd: pi --mode rpc --model anthropic/claude-sonnet-4-6 -e own.ts --who me
    answer:
      - {when: {method: select, id: $>id}, do: {send: {type: extension_ui_response, id: $id, value: b}}}
      - {when: {method: input, id: $>id}, do: {send: {type: extension_ui_response, id: $id, cancelled: true}}}
      - {when: {method: editor, id: $>id}, do: {send: {type: extension_ui_response, id: $id, value: final}}}
    talk:
      - send: {type: get_commands}
      - *reply
      - send: {type: prompt, message: /ask two words}
      - *reply
      - send: {type: prompt, message: /broken}
      - *reply
      - send: {type: steer, message: /ask}
      - *reply
      - send: {type: prompt, message: hello}
      - *settled
  compare: $config/sessions/*/*.jsonl

events:
  files:
    own.ts: |
      import fs from "node:fs";
      const EVENTS = `session_start session_shutdown session_before_switch input before_agent_start agent_start agent_end agent_settled
        turn_start turn_end message_start message_end tool_execution_start tool_call tool_result tool_execution_end model_select`;
      export default (pi) => {
        for (const name of EVENTS.split(/\s+/)) {
          pi.on(name, ({ type, reason, turnIndex, toolName, message, source }, ctx) => {
            const seen = { type, reason, turnIndex, toolName, role: message?.role, source, mode: ctx.mode };
            fs.appendFileSync("events.jsonl", `${JSON.stringify(seen)}\n`);
          });
        }
        pi.on("turn_start", ({ turnIndex }) => { if (turnIndex) throw new Error("A handler broke"); });
      };
  steps: [{write: {path: a.txt, content: one}}]
  run:
    - pi -p -e own.ts hello
    - cmd: *rpc
      talk:
        - send: {type: prompt, message: hello}
        - *settled
        - send: {type: set_model, provider: anthropic, modelId: claude-haiku-4-5}
        - *reply
        - send: {type: new_session}
        - *reply

steering-the-run:
  files:
    own.ts: |
      export default (pi) => {
        let ends = 0, settles = 0;
        pi.on("input", ({ text }) => (text === "ping" ? { action: "handled" } : { action: "transform", text: `${text}!` }));
        pi.on("session_before_switch", () => ({ cancel: true }));
        pi.on("session_start", () => pi.setActiveTools(["read", "ls"]));
        pi.on("user_bash", () => ({ result: { output: "Not here", exitCode: 1, cancelled: false, truncated: false } }));
        pi.on("agent_end", async () => {
          if (!ends++) pi.sendUserMessage("more", { deliverAs: "followUp" });
          await new Promise(setImmediate);
        });
        pi.on("agent_before_settle", () => {
          if (!settles++) return { entries: [{ type: "custom_message", customType: "check", content: "Go on", display: true }], continue: true };
        });
      };
  script: {default: {steps: [{say: {template: "heard {prompt}"}}]}}
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: ping}
      - *reply
      - send: {type: new_session}
      - *reply
      - send: {type: bash, command: touch never}
      - *reply
      - send: {type: prompt, message: hello}
      - *settled

broken:
  files:
    throws.js: export default () => { throw new Error("No good"); };
    empty.js: export const nothing = 1;
    leaves.js: export default () => { console.log("Leaving"); process.exit(7); };
  run:
    - pi -p -e throws.js -e empty.js hello
    - pi -p -e leaves.js hello

dialog-at-start:
  files:
    own.ts: |
      export default (pi) => pi.on("session_start", (_, ctx) => ctx.ui.confirm("Go?", "Nobody can answer this"));
  run:
    cmd: *rpc
    talk: [{expect: {method: confirm}}]

messages:
  files:
    own.ts: |
      export default (pi) => {
        const note = (content) => ({ customType: "note", content, display: false });
        pi.on("before_agent_start", (_, ctx) => ctx.ui.notify("Starting") ?? { message: note("With the prompt") });
        pi.on("tool_call", () => {
          pi.sendMessage(note("After the tool"), { triggerTurn: false });
          pi.registerTool({ name: "late", description: "Late", parameters: { type: "object" }, execute: () => ({ content: [] }) });
        });
        pi.on("message_end", ({ message }) => (message.role === "toolResult" ? { message: { ...message, details: { seen: true } } } : undefined));
        pi.on("agent_settled", (_, ctx) => ctx.ui.notify(`Idle: ${ctx.isIdle()}, ${ctx.sessionManager.getEntries().length} entries`));
      };
  script: # the model stub cannot tell an extension's message from a prompt
    turns:
      - {when: {regex: hello|With the}, steps: [{write: {path: a.txt, content: one}}], usage: {input: 9}, times: always}
    default: {steps: [], usage: {input: 9}}
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: hello}
      - *settled
      - send: {type: get_messages}
      - *reply

payloads:
  files:
    own.ts: |
      import fs from "node:fs";
      const EVENTS = `session_start session_shutdown session_before_switch session_before_fork session_info_changed input
        before_agent_start agent_start agent_end agent_before_settle agent_settled turn_start turn_end message_end user_bash
        tool_execution_start tool_call tool_result tool_execution_end model_select thinking_level_select`;
      const brief = (key, value) => (/^(messages?|model|previousModel|context|systemPrompt\w*)$/.test(key) ? typeof value : value);
      export default (pi) => {
        for (const name of EVENTS.split(/\s+/)) pi.on(name, (event) => fs.appendFileSync("events.jsonl", `${JSON.stringify(event, brief)}\n`));
      };
  steps: [{write: {path: a.txt, content: one}}]
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: hello}
      - *settled
      - send: {type: bash, command: "true"}
      - *reply
      - send: {type: set_session_name, name: Named}
      - *reply
      - send: {type: set_thinking_level, level: low}
      - *reply
      - send: {type: set_model, provider: anthropic, modelId: claude-haiku-4-5}
      - *reply
      - send: {type: clone}
      - *reply
      - send: {type: new_session}
      - *reply

context:
  files:
    own.ts: |
      export default (pi) => {
        pi.registerCommand("look", {
          description: "Looks",
          async handler(_, ctx) {
            const { sessionManager: sessions, ui } = ctx;
            const show = (...values) => ui.notify(JSON.stringify(values));
            pi.setLabel(sessions.getLeafId(), "here");
            pi.setThinkingLevel("high");
            show(await pi.setModel(ctx.modelRegistry.find("anthropic", "claude-haiku-4-5")), ctx.model.id, pi.getThinkingLevel());
            show(ctx.cwd === sessions.getCwd(), ctx.isIdle(), ctx.hasPendingMessages(), ctx.isProjectTrusted(), ctx.getContextUsage().contextWindow);
            show(sessions.getBranch().map(({ id, type }) => [type, sessions.getLabel(id)]), sessions.getLeafEntry().type);
            show(sessions.getSessionFile().includes(sessions.getSessionId()), sessions.buildSessionContext().messages.length);
            show(pi.getActiveTools(), pi.getAllTools().some(({ name }) => name === "grep"), pi.getCommands()[0].name, await pi.exec("echo", ["hi"]));
            await ctx.waitForIdle();
            await ctx.newSession({ withSession: (next) => next.ui.notify(`${next.sessionManager.getEntries().length} entries`) });
          },
        });
      };
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: hello}
      - *settled
      - send: {type: prompt, message: /look}
      - *reply

helpers:
  files:
    own.ts: |
      import { formatSize, getAgentDir, truncateHead, truncateTail } from "@earendil-works/pi-coding-agent";
      export default (pi) => {
        for (const text of ["", "one\ntwo\n", "one\ntwo\nthree\n", "a line that is too long"]) {
          for (const truncate of [truncateHead, truncateTail]) console.error(JSON.stringify(truncate(text, { maxLines: 2, maxBytes: 15 })));
        }
        console.error(formatSize(10), formatSize(2000), getAgentDir());
        pi.on("user_bash", () => { throw new Error("No shell"); });
      };
  run:
    cmd: *rpc
    talk:
      - send: {type: bash, command: touch never}
      - *reply

streaming-and-compaction:
  files:
    $config/settings.json: {compaction: {keepRecentTokens: 8}}
    own.ts: |
      import fs from "node:fs";
      const log = (seen) => fs.appendFileSync("events.jsonl", `${JSON.stringify(seen)}\n`);
      export default (pi) => {
        pi.on("message_update", ({ type, message, assistantMessageEvent: { delta, content } }) => log({ type, role: message.role, delta, content }));
        pi.on("tool_execution_update", log);
        pi.on("session_compact", ({ compactionEntry, ...event }) => log({ ...event, summary: compactionEntry.summary }));
      };
  script:
    turns: [{steps: [{shell: echo printed}]}]
    default: {reply: Fine.}
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: one}
      - *settled
      - send: {type: prompt, message: a second prompt that is long enough to be all that is kept}
      - *settled
      - send: {type: compact}
      - *reply
