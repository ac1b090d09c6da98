_log: &log |
  import { appendFileSync } from "node:fs";
  const plain = (key, value) => (value instanceof Set ? [...value] : key === "signal" ? typeof value : value);
  export const log = (value, file = "log") => appendFileSync(`${file}.jsonl`, `${JSON.stringify(value, plain)}\n`);

provider-events:
  files:
    log.js: *log
    ext.js: |
      import { log } from "./log.js";
      export default (pi) => {
        pi.on("before_provider_headers", (event) => log(event));
        pi.on("provider_stream_event", (event) => log(event));
        pi.on("before_agent_start", ({ systemPromptOptions: options }) => {
          options.sections.team = "Ask first.";
          options.appendSystemPrompt += "Be brief.";
        });
        pi.on("before_agent_start", (event) => log({ seen: event.systemPrompt.includes("<team>") }));
        for (const name of ["turn_end", "agent_before_settle"]) pi.on(name, (event) => log(event.context, "context"));
      };
  script:
    turns:
      - when: {context: Ask first.}
        steps: [{think: Hm.}, {say: Writing.}, {write: {path: a.txt, content: one}}, {say: Done.}]
  run: pi --mode json --model anthropic/claude-sonnet-4-6 -e ./ext.js one

nested-calls:
  files:
    log.js: *log
    a.txt: one
    ext.js: |
      import { log } from "./log.js";
      const parameters = { type: "object", properties: {} };
      export default (pi) => {
        pi.on("tool_call", (event) => (log(event), event.input.path === ".env" ? { block: true, reason: "No." } : undefined));
        pi.on("tool_result", (event) => log(event));
        pi.registerTool({ name: "inner", description: "Is not offered.", parameters, exposure: "deferred",
          execute: async (id, input, signal, update) => (update({ content: [] }), { content: [] }) });
        pi.registerTool({ name: "outer", description: "Calls others.", parameters,
          async execute(id, input, signal, update, ctx) {
            for (const [name, path] of [["read", "a.txt"], ["read", ".env"], ["ls", "."], ["inner"]])
              log(await ctx.executeTool(name, { path }));
            return { content: [] };
          } });
      };
  steps: [{tool: {name: outer}}]
  run: pi --mode json --model anthropic/claude-sonnet-4-6 -e ./ext.js one

tree-and-reload:
  files:
    log.js: *log
    $config/settings.json: {compaction: {keepRecentTokens: 1}}
    ext.js: |
      import { mkdirSync, writeFileSync } from "node:fs";
      import { convertToLlm, getAgentDir, serializeConversation } from "@earendil-works/pi-coding-agent";
      import { log } from "./log.js";
      log({ evaluated: true });
      export default (pi) => {
        for (const name of ["session_tree", "session_start", "session_shutdown", "resources_discover"])
          pi.on(name, (event) => log(event));
        pi.on("session_before_tree", (event) => {
          log(event);
          return { cancel: { cancel: true }, own: { summary: { summary: "Ours." } } }[event.preparation.label];
        });
        pi.on("session_before_compact", ({ preparation }) => {
          log({ ...preparation, text: serializeConversation(convertToLlm(preparation.messagesToSummarize)) });
        });
        pi.registerCommand("back", { async handler(label, ctx) {
          const { id } = ctx.sessionManager.getBranch().findLast((entry) => entry.message?.role === "user");
          log(await ctx.navigateTree(id, { label: label || undefined, summarize: Boolean(label) }));
          log(ctx.sessionManager.buildContextEntries().map(({ type }) => type));
        } });
        pi.registerCommand("again", { async handler(args, ctx) {
          mkdirSync(`${getAgentDir()}/prompts`);
          writeFileSync(`${getAgentDir()}/prompts/new.md`, "From a new template.");
          await ctx.reload();
        } });
      };
  steps: [{write: {path: a.txt, content: one}}, {say: Done.}]
  run:
    - pi -p --model anthropic/claude-sonnet-4-6 -e ./ext.js one two "/back cancel" /back three "/back own" four "/back usual" /again /new
    - cmd: pi --mode rpc --model anthropic/claude-sonnet-4-6 -e ./ext.js --continue
      talk:
        - send: {type: compact}
        - expect: {type: response}
  compare: $config/sessions/*/*.jsonl
