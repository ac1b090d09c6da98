// Drives acp-agent with the protocol's TypeScript SDK, and prints what it saw as JSON.
import { spawn } from "node:child_process";
import { basename } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const seen = [];
const cwd = process.cwd();

// Allows edits, rejects commands, and cancels the turn at any other permission request.
async function connect(clientCapabilities, work) {
  const child = spawn("acp-agent", [], { stdio: ["pipe", "pipe", "inherit"] });
  const ended = new Promise((resolve) => child.on("exit", resolve));
  let agent;
  await acp
    .client({ name: "editor" })
    .onRequest("session/request_permission", async ({ params }) => {
      const wanted = { edit: "allow_once", execute: "reject_once" }[params.toolCall.kind];
      const option = params.options.find(({ kind }) => kind === wanted);
      if (option) return { outcome: { outcome: "selected", optionId: option.optionId } };
      await agent.notify("session/cancel", { sessionId: params.sessionId });
      return { outcome: { outcome: "cancelled" } };
    })
    .onRequest("fs/write_text_file", ({ params }) => {
      seen.push(`${basename(params.path)}: ${params.content}`);
      return {};
    })
    .onNotification("session/update", ({ params: { update } }) => {
      if (update.sessionUpdate.endsWith("message_chunk")) seen.push(update.content.text);
    })
    .connectWith(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), async (context) => {
      agent = context;
      await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities });
      await work(agent);
    });
  child.stdin.end();
  await ended;
}

async function prompt(agent, sessionId, text) {
  seen.push((await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] })).stopReason);
}

await connect({ fs: { writeTextFile: true } }, async (agent) => {
  const { sessionId } = await agent.request("session/new", { cwd, mcpServers: [] });
  await prompt(agent, sessionId, "work");
  await prompt(agent, sessionId, "stop");
});
await connect({}, async (agent) => {
  const [{ sessionId }] = (await agent.request("session/list", { cwd })).sessions;
  await agent.request("session/load", { sessionId, cwd, mcpServers: [] });
  await agent.request("session/set_config_option", { sessionId, configId: "model", value: "large" });
  await prompt(agent, sessionId, "again");
});
console.log(JSON.stringify(seen));
