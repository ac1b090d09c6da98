_reply: &reply {expect: {type: response}}
_settled: &settled {expect: {type: agent_settled}}
# An extension with a command of its file's name, so that `get_commands` shows which are loaded, and in what order.
_named: &named |
  import { basename } from "node:path";
  export default (pi) => pi.registerCommand(basename(__filename), { handler() {} });
_skill: &skill "---\ndescription: A skill\n---\nDo it."
_refusing: &refusing 'export default (pi) => pi.on("tool_call", () => ({ block: true, reason: "No" }));'

packages:
  script: {trusted: true}
  files:
    $config/settings.json:
      extensions: ["-builtin:llama.cpp", "!off.*"]
      packages:
        - {source: $work/shared, extensions: ["*.ts", "!b.ts"], prompts: []}
        - $work/replaced
        - npm:@acme/installed@^1.2
        - git:git@example.invalid:acme/cloned.git@v1
    $config/extensions/user.ts: *named
    $config/extensions/off.ts: *named
    $config/npm/node_modules/@acme/installed/package.json: {version: 1.4.0, pi: {extensions: ["src/*.ts", "!src/helper.ts"]}}
    $config/npm/node_modules/@acme/installed/src/npm.ts: 'export { default } from "./helper";'
    $config/npm/node_modules/@acme/installed/src/helper.ts: *named
    $config/git/example.invalid/acme/cloned/extensions/git.ts: *named
    $config/git/example.invalid/acme/cloned/CHANGELOG.md: Nothing yet.
    $home/.agents/skills/mine/SKILL.md: *skill
    .agents/skills/ours/SKILL.md: *skill
    .pi/settings.json:
      extensions: [../listed]
      packages:
        - {source: ../shared, autoload: false, extensions: [+extensions/b.ts]}
        - {source: ../replaced, extensions: [kept.ts]}
        - ../bare
        - ../absent
    .pi/extensions/user.ts: *named
    listed/.gitignore: ignored.*
    listed/ignored.ts: *named
    listed/listed.ts: *named
    shared/extensions/a.ts: *named
    shared/extensions/b.ts: *named
    shared/extensions/c.js: *named
    shared/prompts/unused.md: Unused.
    shared/skills/packed/SKILL.md: *skill
    replaced/extensions/kept.ts: *named
    replaced/extensions/dropped.ts: *named
    bare/index.ts: *named
    flagged/package.json: {pi: {extensions: [./flagged.ts], prompts: [texts]}}
    flagged/flagged.ts: *named
    flagged/texts/deep/review.md: Review it.
    loose/SKILL.md: *skill
    loose.md: Loose.
  run:
    - cmd: pi --mode rpc --no-session -e flagged --skill loose --prompt-template loose.md
      talk: [{send: {type: get_commands}}, *reply]
    - cmd: pi --mode rpc --no-session --no-extensions --no-skills -e bare -e builtin:mcp
      talk: [{send: {type: get_commands}}, *reply]
    - pi list

trust:
  files:
    .pi/settings.json: {packages: [../guard]}
    guard/extensions/guard.js: *refusing
    decide.js: |
      export default (pi) => {
        pi.on("project_trust", () => { throw new Error("No idea"); });
        pi.on("project_trust", () => ({ trusted: "undecided" }));
        pi.on("project_trust", (event, ctx) => (ctx.ui.notify(`${ctx.mode} ${event.cwd}`), { trusted: "yes", remember: true }));
        pi.on("session_start", (_, ctx) => console.log(ctx.isProjectTrusted()));
      };
  steps: [{shell: echo ran, if_refused: [{say: Refused.}]}, {say: Ran.}]
  run:
    - pi -p --no-session go
    - pi -p --no-session -e decide.js go
    - pi -p --no-session go
    - pi -p --no-session --approve --no-approve -e decide.js go
  compare: $config/trust.json

settings-with-comments:
  files:
    $config/settings.json: {defaultTools: [+ls]}
    .pi/settings.json: "{\n// A comment makes the whole file invalid.\n\"extensions\": [\"../guard.js\"]}"
    guard.js: *refusing
  steps: [{shell: echo ran, if_refused: [{say: Refused.}]}, {say: Ran.}]
  run: pi -p --no-session --approve go

not-loaded:
  files:
    one.js: &tool 'export default (pi) => (pi.registerTool({ name: "own", parameters: {} }), pi.registerFlag("level", { type: "string" }));'
    two.js: *tool
    early.js: 'export default (pi) => pi.setActiveTools(["read"]);'
  run:
    - pi -p -e one.js -e two.js -e early.js -e builtin:absent go
    - pi -e one.js --level -p go

changes:
  files:
    $config/settings.json: {shellCommandPrefix: PREFIX=set, defaultTools: [bash, read]}
    $config/bin/greet: "#!/bin/sh\necho hello"
    .pi/settings.json: {defaultTools: [+edit]}
    my file.txt: TOKEN=abc
    own.js: |
      export default (pi) => {
        delete process.env.SECRET;
        pi.on("input", (event) => void (event.text = "not taken"));
        pi.on("tool_call", (event) => {
          if (event.input.command === "thrown") throw "a text";
          if (event.toolName === "edit") pi.setActiveTools(["read"]);
          event.input = { command: "echo not taken" };
        });
        pi.on("tool_result", (event) => {
          event.content[0].text = event.content[0].text.replace("abc", "***");
          event.isError = true;
        });
      };
  env: {SECRET: kept}
  steps:
    - shell: echo "[$SECRET][$PREFIX]$(greet)"
    - shell: thrown
    - tool: {name: edit, input: {path: "@my\u00a0file.txt", edits: '[{"oldText": "TOKEN", "newText": "KEY"}]'}}
    - tool: {name: read, input: {path: "file://$work/my%20file.txt"}}
    - shell: echo off by now
  run: pi --mode json --no-session --approve -e own.js go

wrapped-tools:
  files:
    a.txt: one
    own.ts: |
      import fs from "node:fs/promises";
      import { createBashTool, createEditTool, createLocalBashOperations, createLsTool } from "@earendil-works/pi-coding-agent";
      export default (pi) => {
        const spawnHook = ({ command, cwd, env }) => {
          if (command.includes("rm")) throw new Error("Not that");
          return { command, cwd, env: { PATH: env.PATH, WHO: env.PI_PROVIDER } };
        };
        pi.registerTool(createBashTool(".", { spawnHook }));
        pi.registerTool(createLsTool("."));
        const writeFile = (path, text) => fs.writeFile(`${path}.new`, text);
        pi.registerTool(createEditTool(".", { operations: { access: fs.access, readFile: fs.readFile, writeFile } }));
        const exec = (command, cwd, options) => createLocalBashOperations().exec(`WHO=client; ${command}`, cwd, options);
        pi.on("user_bash", ({ command }) => (command === "invalid" ? { block: true } : { operations: { exec } }));
      };
  steps:
    - shell: echo "[$WHO][$HOME]"; exit 3
    - shell: rm a.txt
    - edit: {path: a.txt, old: one, new: two}
    - tool: {name: ls, input: {path: absent}}
  run:
    cmd: pi --mode rpc --no-session -e own.ts
    talk:
      - send: {type: prompt, message: go}
      - *settled
      - send: {type: bash, command: 'echo "$WHO"'}
      - *reply
      - send: {type: bash, command: invalid}
      - *reply

around-the-model:
  files:
    $config/settings.json: {compaction: {keepRecentTokens: 1}}
    found/greet.md: Greet $1.
    own.js: |
      import fs from "node:fs";
      const log = (seen) => fs.appendFileSync("events.jsonl", `${JSON.stringify(seen)}\n`);
      export default (pi) => {
        for (const name of ["resources_discover", "ui_prompt_start", "ui_prompt_end", "session_compact_failed"]) pi.on(name, log);
        for (const name of ["context", "context_with_system", "before_provider_request", "after_provider_response"]) {
          pi.on(name, ({ type, messages, status }) => log({ type, status, roles: messages?.map(({ role }) => role) }));
        }
        pi.on("resources_discover", () => ({ promptPaths: ["found"] }));
        pi.on("turn_end", () => ({ entries: [{ type: "custom", customType: "note" }] }));
        pi.on("session_before_compact", async ({ customInstructions: summary, branchEntries }, ctx) => {
          if (!summary) return { cancel: await ctx.ui.confirm("Cancel?", "") };
          return { compaction: { summary, firstKeptEntryId: branchEntries.at(-1).id, tokensBefore: 7 } };
        });
      };
  run:
    cmd: pi --mode rpc --no-session -e own.js
    answer: [{when: {method: confirm, id: $>id}, do: {send: {type: extension_ui_response, id: $id, confirmed: true}}}]
    talk:
      - send: {type: get_commands}
      - *reply
      - send: {type: prompt, message: /greet you}
      - *settled
      - send: {type: compact}
      - *reply
      - send: {type: compact, customInstructions: Mine.}
      - *reply

each-session:
  files:
    other/.pi/extensions/guard.js: *refusing
    other/old.jsonl: '{"type":"session","version":3,"id":"$uuid1","timestamp":"2026-01-01T00:00:00.000Z","cwd":"$work/other"}'
    state.ts: 'export const state = { loads: 0 };'
    one.ts: |
      import { state } from "./state.js";
      export default (pi) => {
        console.log("one", ++state.loads, process.argv.includes("--approve"));
        pi.registerCommand("move", {
          async handler(path, ctx) {
            await (path ? ctx.switchSession(path) : ctx.newSession());
            try { ctx.cwd; } catch { console.log("stale"); }
          },
        });
      };
    two.ts: 'import { state } from "./state"; export default () => console.log("two", ++state.loads);'
  steps: [{shell: echo ran, if_refused: [{say: Refused.}]}, {say: Ran.}]
  run: pi -p --approve -e one.ts -e two.ts /move "/move other/old.jsonl" go
