// Uses npm's @anthropic-ai/claude-agent-sdk in the way that its argument names, and prints what came of it as JSON.
import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";

const start = (prompt, options = {}) =>
  query({ prompt, options: { pathToClaudeCodeExecutable: process.env.CLAUDE_CODE_EXECUTABLE, ...options } });
const ask = (prompt, options) => Array.fromAsync(start(prompt, options));
const user = (content) => ({ type: "user", message: { role: "user", content }, parent_tool_use_id: null });

const uses = {
  one_turn: () => ask("go", { permissionMode: "acceptEdits", includePartialMessages: true, systemPrompt: "Be brief." }),

  shaped() {
    const schema = { type: "object", properties: { good: { type: "boolean" } }, required: ["good"] };
    return ask("go", { outputFormat: { type: "json_schema", schema } });
  },

  failure: () => ask("go").catch((error) => [error.name, error.message]),

  async callbacks() {
    const seen = [];
    const add = tool("add", "Adds two numbers.", { a: z.number(), b: z.number() }, async ({ a, b }) => ({
      content: [{ type: "text", text: String(a + b) }],
    }));
    const before = async (given) => {
      seen.push(["hooked", given.tool_name]);
      return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny" } };
    };
    const stop = async (given) => (given.stop_hook_active ? {} : { decision: "block", reason: "Sum it up." });
    let servers;
    const running = start("go", {
      mcpServers: { calc: createSdkMcpServer({ name: "calc", tools: [add] }) },
      hooks: { PreToolUse: [{ matcher: "Write", hooks: [before] }], Stop: [{ hooks: [stop] }] },
      async canUseTool(name, given) {
        seen.push(["asked", name]);
        servers = { mcpServers: await running.mcpServerStatus() };
        if (name === "Bash") return { behavior: "deny", message: "No pushing." };
        const answers = name === "AskUserQuestion" ? { answers: { "Colour?": "Blue" } } : {};
        return { behavior: "allow", updatedInput: { ...given, ...answers } };
      },
    });
    const messages = await Array.fromAsync(running);
    return { seen, result: messages.findLast((message) => message.type === "result"), servers };
  },

  async controls() {
    const [stopped, done] = [Promise.withResolvers(), Promise.withResolvers()];
    async function* prompts() {
      yield user("wait");
      await stopped.promise;
      yield user("go on");
      await done.promise;
    }
    const found = {};
    const running = start(prompts());
    for await (const message of running) {
      if (message.type === "assistant" && !found.interrupted) await running.interrupt();
      if (message.type !== "result") continue;
      if (found.interrupted) {
        Object.assign(found, { result: message, context: await running.getContextUsage() });
        done.resolve();
      } else {
        found.interrupted = message;
        await running.setModel("haiku");
        await running.setPermissionMode("plan");
        stopped.resolve();
      }
    }
    return found;
  },
};

console.log(JSON.stringify(await uses[process.argv[2]]()));
