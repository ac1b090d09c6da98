// A pi extension that logs, for the model stub, what the other extensions decide. It registers nothing.
// Once they have all allowed a command with a scripted result, it puts the stub's replacement in its place.
import fs from "node:fs";
import path from "node:path";
import { ExtensionRunner } from "@earendil-works/pi-coding-agent";

const folder = FOLDER;
const runner = ExtensionRunner.prototype;
const installed = Symbol.for("agentemu.observer");
const commands = new Map();

const log = (self, note) => {
  const session = self.sessionManager.getSessionId();
  fs.appendFileSync(path.join(folder, "notes.jsonl"), `${JSON.stringify({ session, ...note })}\n`);
};
const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).flatMap((block) => block.text ?? []).join("\n");

function install() {
  const original = Object.fromEntries(Object.getOwnPropertyNames(runner).map((name) => [name, runner[name]]));
  const handled = (self, event) => original.hasHandlers.call(self, event);
  Object.assign(runner, {
    [installed]: true,
    hasHandlers(event) {
      return event === "tool_call" || handled(this, event);
    },
    async emitToolCall(event) {
      const tell = (decision, reason = "") => {
        if (handled(this, "tool_call") && !event.parentToolCallId) log(this, { hook: "tool_call", decision, reason });
      };
      const result = await original.emitToolCall.call(this, event).catch((error) => {
        tell("block", error?.message ?? String(error));
        throw error;
      });
      tell(result?.block ? "block" : "none", result?.block ? result.reason || "Tool execution was blocked" : "");
      if (result?.block || event.parentToolCallId) return result;
      log(this, { started: event.toolCallId, input: event.input });
      const replacement = path.join(folder, `${event.toolCallId}.command`);
      if (fs.existsSync(replacement)) {
        if (typeof event.input.command !== "string") throw new Error("agentemu: this call has no command to replace");
        commands.set(event.toolCallId, event.input.command);
        event.input.command = fs.readFileSync(replacement, "utf8");
      }
      return result;
    },
    emitToolResult(event) {
      if (commands.has(event.toolCallId)) event.input.command = commands.get(event.toolCallId);
      return original.emitToolResult.call(this, event);
    },
    async emitInput(...given) {
      const result = await original.emitInput.apply(this, given);
      if (result?.action === "handled") log(this, { hook: "input", decision: "block" });
      return result;
    },
    async emitBoundary(event, ...rest) {
      const result = await original.emitBoundary.call(this, event, ...rest);
      const message = result.entries.findLast((entry) => entry.type === "custom_message");
      if (event.type === "agent_before_settle" && result.continue && message)
        log(this, { hook: event.type, decision: "block", reason: textOf(message) });
      return result;
    },
    emit(event) {
      const done = original.emit.call(this, event); // it is not awaited here, so that pi's timing stays as it is
      if (event.type === "agent_settled") done.then(() => log(this, { ended: true }));
      if (/^session_before_(switch|fork)$/.test(event.type) && handled(this, event.type))
        done.then((result) => log(this, { hook: event.type, decision: result?.cancel ? "block" : "none" }));
      return done;
    },
    emitContext(messages) {
      const history = messages.map(({ role, content }) => [role, /user|custom/.test(role) ? textOf({ content }) : ""]);
      fs.writeFileSync(path.join(folder, "history.json"), JSON.stringify(history));
      return original.emitContext.call(this, messages);
    },
  });
}

export default () => {
  if (!runner[installed]) install();
};
