// An MCP server made with npm's @modelcontextprotocol/sdk: on stdio, or with an argument over HTTP, when it prints its port.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const sessions = new Map();

async function serve(transport) {
  const server = new McpServer({ name: "node", version: "1" });
  const tool = (name, run) =>
    server.registerTool(name, { annotations: { readOnlyHint: true } }, async () => ({ content: [{ type: "text", text: await run() }] }));
  const form = { message: "Who?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } };
  // Over HTTP, these two requests go out on the stream that the client opens with GET.
  tool("elicit", async () => (await server.server.elicitInput(form)).action);
  tool("roots", async () => `${(await server.server.listRoots()).roots.length} root`);
  tool("forget", () => {
    sessions.delete(transport.sessionId);
    transport.closeStandaloneSSEStream();
    return "forgotten";
  });
  server.registerResource("one", "note://one", {}, (uri) => ({ contents: [{ uri: uri.href, text: "A note." }] }));
  await server.connect(transport);
  return transport;
}

if (process.argv[2]) {
  const http = createServer(async (request, response) => {
    const id = request.headers["mcp-session-id"];
    const options = { sessionIdGenerator: randomUUID, onsessioninitialized: (id) => sessions.set(id, transport) };
    const transport = id ? sessions.get(id) : await serve(new StreamableHTTPServerTransport(options));
    await (transport ? transport.handleRequest(request, response) : response.writeHead(404).end());
  });
  http.listen(0, "127.0.0.1", () => console.log(http.address().port));
} else {
  await serve(new StdioServerTransport());
}
