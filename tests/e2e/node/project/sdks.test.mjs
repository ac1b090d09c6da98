import assert from "node:assert/strict";
import { exec } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { Codex } from "@openai/codex-sdk";
import { createOpencodeClient, createOpencodeServer } from "@opencode-ai/sdk/v2";
import { withEmulation } from "agent-emulators";

const script = { turns: [{ call: ({ cli, prompt }) => `${cli} heard ${prompt}` }] };

test("claude", () =>
  withEmulation(script, async (agentemu) => {
    const options = { env: agentemu.env, pathToClaudeCodeExecutable: agentemu.path("claude") };
    assert.equal((await Array.fromAsync(query({ prompt: "hi", options }))).at(-1).result, "claude heard hi");
  }));

test("codex", () =>
  withEmulation(script, async (agentemu) => {
    await agentemu.workspace();
    const codex = new Codex({ env: agentemu.env, codexPathOverride: agentemu.path("codex") });
    assert.equal((await codex.startThread().run("hi")).finalResponse, "codex heard hi");
  }));

test("opencode", () =>
  withEmulation(script, async (agentemu) => {
    agentemu.useEnv();
    const server = await createOpencodeServer({ port: 0, timeout: 60_000 });
    const { session } = createOpencodeClient({ baseUrl: server.url });
    const sessionID = (await session.create()).data.id;
    const { parts } = (await session.prompt({ sessionID, parts: [{ type: "text", text: "hi" }] })).data;
    server.close();
    assert.equal(parts.find((part) => part.type === "text").text, "opencode heard hi");
  }));

for (const cli of ["qwen", "copilot", "grok"]) {
  test(cli, () =>
    withEmulation(script, async (agentemu) => {
      const { stdout } = await promisify(exec)(`${cli} -p hi </dev/null`, { env: agentemu.env });
      assert.match(stdout, new RegExp(`^${cli} heard hi\n`));
    }),
  );
}
