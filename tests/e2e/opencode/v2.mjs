// Drives the server through the /v2 entry of @opencode-ai/sdk, and prints what it saw.
import { createOpencodeClient, createOpencodeServer } from "@opencode-ai/sdk/v2";

const server = await createOpencodeServer({ port: 0, timeout: 60_000 });
try {
  const authorization = `Basic ${btoa(`opencode:${process.env.OPENCODE_SERVER_PASSWORD}`)}`;
  const client = createOpencodeClient({ baseUrl: server.url, directory: process.argv[2], headers: { authorization } });
  const { stream } = await client.event.subscribe();
  const next = async (wanted) => {
    for (;;) {
      const { type, properties } = (await stream.next()).value;
      if (type === wanted) return properties;
    }
  };
  await next("server.connected");
  const { id: sessionID, directory } = (await client.session.create()).data;
  const saying = (text) => ({ sessionID, parts: [{ type: "text", text }] });

  const judged = client.session.prompt({ ...saying("judge"), format: { type: "json_schema", schema: { type: "object" } } });
  await client.question.reply({ requestID: (await next("question.asked")).id, answers: [["strict"]] });
  const { structured } = (await judged).data.info;

  await client.session.promptAsync(saying("take your time"));
  const { delta } = await next("message.part.delta");
  await client.session.abort({ sessionID });
  const aborted = (await next("session.error")).error.name;

  const stranger = (await createOpencodeClient({ baseUrl: server.url }).session.list()).response.status;
  console.log(JSON.stringify({ directory, structured, delta, aborted, stranger }));
} finally {
  server.close();
}
process.exit();
