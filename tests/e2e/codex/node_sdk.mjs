// A client of npm's @openai/codex-sdk. It prints what it was told, as JSON.
import { Codex } from "@openai/codex-sdk";

const codex = new Codex({ codexPathOverride: process.env.CODEX_PATH, config: { developer_instructions: "be brief" } });
const options = {
  model: "gpt-5.5",
  sandboxMode: "danger-full-access",
  approvalPolicy: "never",
  modelReasoningEffort: "high",
  webSearchMode: "disabled",
  skipGitRepoCheck: true,
};
const thread = codex.startThread(options);
const built = await thread.run("build");
const seen = { items: built.items.map((item) => item.type), built: [built.finalResponse, built.usage.input_tokens] };

const resumed = codex.resumeThread(thread.id, options);
const outputSchema = { type: "object", properties: { good: { type: "boolean" } }, required: ["good"], additionalProperties: false };
seen.answer = JSON.parse((await resumed.run("judge", { outputSchema })).finalResponse);
seen.failure = await resumed.run("fail").catch((error) => error.message);

const stop = new AbortController();
try {
  for await (const event of (await resumed.runStreamed("sleep", { signal: stop.signal })).events) {
    if (event.item?.type === "agent_message") stop.abort();
  }
} catch (error) {
  seen.aborted = error.name;
}
console.log(JSON.stringify(seen));
