// Drives the server through the main entry of @opencode-ai/sdk, and prints what it saw.
import { createOpencode } from "@opencode-ai/sdk";

const { client, server } = await createOpencode({ port: 0, timeout: 60_000, config: { permission: { bash: "ask" } } });
try {
  const { stream } = await client.event.subscribe();
  await stream.next();
  const path = { id: (await client.session.create({ body: { title: "Test" } })).data.id };
  const say = (text) => client.session.prompt({ path, body: { parts: [{ type: "text", text }] } });

  const pending = say("build it");
  const asked = [];
  for await (const { type, properties } of stream) {
    if (type === "session.idle") break;
    if (type !== "permission.asked") continue;
    asked.push(...properties.patterns);
    await client.postSessionIdPermissionsPermissionId({ path: { ...path, permissionID: properties.id }, body: { response: "once" } });
  }
  const { info, parts } = (await pending).data;
  const error = (await say("again")).data.info.error;
  const roles = (await client.session.messages({ path })).data.map((message) => message.info.role);
  const missing = (await client.session.get({ path: { id: "ses_missing" } })).error.name;
  const text = parts.find((part) => part.type === "text").text;
  console.log(JSON.stringify({ asked, text, input: info.tokens.input, status: error.data.statusCode, roles, missing }));
} finally {
  server.close();
}
process.exit();
