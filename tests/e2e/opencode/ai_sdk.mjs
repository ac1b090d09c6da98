// Drives the server through ai-sdk-provider-opencode-sdk, which posts each prompt just before it subscribes.
import { createOpencodeClient, createOpencodeServer } from "@opencode-ai/sdk/v2";
import { generateText, streamText } from "ai";
import { createOpencode } from "ai-sdk-provider-opencode-sdk";

const server = await createOpencodeServer({ port: 0, timeout: 60_000, config: { permission: { bash: "ask" } } });
const client = createOpencodeClient({ baseUrl: server.url });
const provider = createOpencode({ baseUrl: server.url, autoStartServer: false });
const model = (settings) => provider("anthropic/claude-sonnet-4-5", { logger: false, ...settings });

async function stream(model, prompt, onPart = () => {}, abortSignal) {
  let text = "";
  for await (const part of streamText({ model, prompt, abortSignal }).fullStream) {
    if (part.type === "text-delta") text += part.text;
    await onPart(part);
  }
  return text;
}

try {
  const first = model();
  const texts = [];
  for (let turn = 0; turn < 20; turn++) texts.push(await stream(first, `echo ${turn}`));
  const generated = (await generateText({ model: first, prompt: "echo whole" })).text;
  const together = await Promise.all(["a", "b", "c"].map((word) => stream(model(), `echo ${word}`)));

  const answering = (reply) => (part) =>
    part.type === "tool-approval-request" && client.permission.reply({ requestID: part.approvalId, reply, message: "No." });
  const approved = await stream(first, "build one", answering("once"));
  const rejected = await stream(first, "build two", answering("reject"));

  const cancel = new AbortController();
  await stream(first, "take your time", (part) => part.type === "text-delta" && cancel.abort(), cancel.signal);
  const sessionID = first.getSessionId();
  while ((await client.session.status()).data[sessionID]);
  const cancelled = (await client.session.messages({ sessionID })).data.at(-1).info.error.name;

  const resumed = await stream(model({ sessionId: sessionID }), "go on");
  console.log(JSON.stringify({ texts, generated, together, approved, rejected, cancelled, resumed }));
} finally {
  server.close();
}
process.exit();
