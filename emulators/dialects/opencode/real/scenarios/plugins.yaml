hooks:
  files:
    $config/plugins/guard.js: |
      import { appendFileSync } from "node:fs";
      const log = (...words) => appendFileSync("$logs/plugin.jsonl", JSON.stringify(words) + "\n");
      export const Guard = async ({ directory, worktree }) => ({
        "chat.message": async (input, output) => {
          log("chat.message", input, output.parts, directory, worktree);
          output.parts[0].text += " and more";
        },
        "tool.execute.before": async (input, output) => {
          log("before", input, output);
          if (output.args.command === "rm -rf x") throw new Error("Not that.");
          output.args.command += " $GREETING";
        },
        "shell.env": async (input, output) => { log("env", input); output.env.GREETING = "there"; },
        "tool.execute.after": async (input, output) => { log("after", input, output); output.output += "checked"; },
        event: async ({ event }) => { if (event.type === "session.idle") log(event); },
      });
  script: {turns: [{when: {prompt: hello and more}, steps: [{shell: echo hi}, {shell: rm -rf x}, {say: Done.}]}]}
  run: opencode run --format json --title Test hello

tools-and-pure:
  files:
    $config/plugins/shout.ts: |
      export default async ({ client }: any) => ({
        tool: {
          shout: {
            description: "Shouts",
            args: {},
            async execute(_: unknown, context: any) {
              const session = await client.session.get({ path: { id: context.sessionID } });
              return session.data.title.toUpperCase();
            },
          },
        },
      });
  steps: [{tool: {name: shout, input: {}}}]
  run:
    - opencode run --format json --title Test hello
    - opencode run --format json --title Test --pure hello

request-hooks:
  git: false
  files:
    AGENTS.md: Be brief.
    $config/opencode.json: {agent: {build: {temperature: 0.5}}}
    $config/plugins/all.js: |
      import { appendFileSync } from "node:fs";
      const log = (...words) => appendFileSync("$logs/plugin.jsonl", JSON.stringify(words) + "\n");
      export const All = async () => ({
        provider: { id: "anthropic", models: async ({ models }) => ({ mine: models["claude-sonnet-4-5"], ...models }) },
        "tool.definition": async ({ toolID }) => { if (toolID === "bash") log("definition"); },
        "experimental.chat.messages.transform": async (input, { messages }) => log("messages", messages.map((one) => one.info.role)),
        "experimental.chat.system.transform": async (input, { system }) => log("system", system[0].includes("Be brief.")),
        "chat.params": async (input, output) => log("params", input.agent, input.provider.id, output.temperature, output.maxOutputTokens),
        "chat.headers": async (input, output) => log("headers", input.agent, output),
        "experimental.session.compacting": async (input, output) => log("compacting", input, output),
        "experimental.compaction.autocontinue": async (input, output) => log("continue", input.agent, input.overflow, output),
        event: async ({ event }) => { if (event.type === "session.compacted") log(event.type); },
      });
  script: {turns: [{steps: [{shell: echo hi}, {say: Done.}], usage: {input: 170000, output: 10}}]}
  run:
    - opencode run --format json --title Test hello

bun:
  git: false
  files:
    $config/tools/probe.ts: |
      import { $ } from "bun";
      export default {
        description: "Probes",
        args: {},
        async execute() {
          const size = await Bun.write("out/a.json", '{"a": 1}');
          const file = Bun.file("out/a.json");
          const child = Bun.spawn(["sh", "-c", "cat; exit 3"], { stdin: new Blob(["piped"]) });
          const done = Bun.spawnSync({ cmd: ["sh", "-c", "echo out; echo err >&2"] });
          await Bun.sleep(1);
          const found = [size, file.size, await file.json(), await file.exists(), await Bun.file("out").exists()];
          found.push(await new Response(child.stdout).text(), await child.exited, done.success, `${done.stdout}${done.stderr}`);
          found.push(await $`echo ${"a b"}`.text(), await Bun.$`echo c`.text(), Bun.which("nonexistent"), Bun.env.OPENCODE);
          return { output: JSON.stringify(found), attachments: [{ type: "file", mime: "application/pdf", url: "data:application/pdf;base64,JVBERi0=" }] };
        },
      };
  steps: [{tool: {name: probe, input: {}}}]
  run: opencode run --format json --title Test hello
