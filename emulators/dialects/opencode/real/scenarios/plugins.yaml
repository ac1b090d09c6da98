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
