// Drives the routes under /api through `client.v2` of @opencode-ai/sdk, and prints what it saw.
import { createOpencode } from "@opencode-ai/sdk/v2";

const { client, server } = await createOpencode({ port: 0, timeout: 60_000 });
try {
  const { session } = client.v2;
  const sessionID = (await session.create({ agent: "build" })).data.data.id;
  await session.prompt({ sessionID, prompt: { text: "build it" } });
  const seen = { asked: [] };
  for await (const { type, data } of (await client.v2.event.subscribe()).stream) {
    if (type === "session.next.text.ended") seen.text = data.text;
    if (type === "session.next.step.ended" && data.finish === "stop") break;
    if (type !== "permission.v2.asked") continue;
    seen.asked.push(...data.resources);
    await session.permission.reply({ sessionID, requestID: data.id, reply: "once" });
  }
  seen.types = (await session.messages({ sessionID, order: "asc" })).data.data.map((message) => message.type);
  console.log(JSON.stringify(seen));
} finally {
  server.close();
}
process.exit();
