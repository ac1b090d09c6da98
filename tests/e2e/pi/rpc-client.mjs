// Drives the launcher named on the command line through pi's own RPC client, and prints what came of it.
import { RpcClient } from "@earendil-works/pi-coding-agent";

const client = new RpcClient({ cliPath: process.argv[2], provider: "anthropic", model: "claude-sonnet-4-6" });
const next = (wanted) => new Promise((resolve) => client.onEvent((event) => wanted(event) && resolve(event)));
const settled = () => next((event) => event.type === "agent_settled");
const spoken = () => next((event) => event.assistantMessageEvent?.type === "text_end");
const seen = {};

await client.start();
const events = await client.promptAndWait("build");
seen.tools = events.filter((event) => event.type === "tool_execution_end").map((event) => event.toolName);
seen.tokens = (await client.getSessionStats()).tokens.total;

await Promise.all([spoken(), client.prompt("wait")]);
await Promise.all([settled(), client.steer("left")]);
seen.steered = await client.getLastAssistantText();

await Promise.all([spoken(), client.prompt("sleep")]);
const [ending] = await Promise.all([settled(), client.abort()]);
seen.aborted = ending.aborted;

const [, second] = await client.getForkMessages();
seen.fork = await client.fork(second.entryId);
seen.roles = (await client.getMessages()).map((message) => message.role);
seen.bash = (await client.bash("ls built")).output;
seen.refused = await client.setModel("nope", "x").catch((error) => error.message);
await client.stop();
console.log(JSON.stringify(seen));
