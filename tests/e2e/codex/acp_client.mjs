// Drives the adapter that the argument names with the protocol's TypeScript SDK, and prints what it saw as JSON.
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const cwd = process.cwd();
const seen = {};
let events = [];

// Allows edits and rejects commands. Cancels the turn when the agent says that it waits.
async function connect(work) {
  const child = spawn(process.argv[2], [], { stdio: ["pipe", "pipe", "ignore"] });
  const ended = new Promise((resolve) => child.on("exit", resolve));
  let agent;
  await acp
    .client({ name: "editor" })
    .onRequest("session/request_permission", ({ params: { toolCall, options } }) => {
      const wanted = toolCall.kind === "edit" ? "allow_once" : "reject_once";
      events.push(`${wanted} ${toolCall.kind}`);
      return { outcome: { outcome: "selected", optionId: options.find(({ kind }) => kind === wanted).optionId } };
    })
    .onNotification("session/update", async ({ params: { sessionId, update } }) => {
      if (update.sessionUpdate.endsWith("_chunk")) events.push(`${update.sessionUpdate}: ${update.content.text.trim()}`);
      if (["completed", "failed"].includes(update.status)) events.push(`tool ${update.status}`);
      if (update.content?.text === "Waiting." && !seen.cancel) await agent.notify("session/cancel", { sessionId });
    })
    .connectWith(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), async (context) => {
      agent = context;
      await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });
      await work(agent);
    });
  child.stdin.end();
  await ended;
}

// Keeps, under this name, what happens until the request is answered.
async function record(name, agent, method, params) {
  events = [];
  const { stopReason } = await agent.request(method, params);
  await new Promise(setImmediate); // the handlers of the last updates
  seen[name] = [...events.filter((event) => !event.endsWith(": ")), ...(stopReason ? [stopReason] : [])];
}
const prompt = (agent, sessionId, text) =>
  record(text, agent, "session/prompt", { sessionId, prompt: [{ type: "text", text }] });

await connect(async (agent) => {
  const { sessionId } = await agent.request("session/new", { cwd, mcpServers: [] });
  await agent.request("session/set_mode", { sessionId, modeId: "read-only" });
  for (const text of ["allow", "reject", "cancel"]) await prompt(agent, sessionId, text);
});
await connect(async (agent) => {
  const [{ sessionId }] = (await agent.request("session/list", { cwd })).sessions;
  await record("load", agent, "session/load", { sessionId, cwd, mcpServers: [] });
  for (const text of ["again", "/review the parser"]) await prompt(agent, sessionId, text);
  await agent.request("session/delete", { sessionId });
  seen.left = (await agent.request("session/list", { cwd })).sessions;
});
console.log(JSON.stringify(seen));
