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

// For each event whose handlers are logged: true, or the reason, if a handler's result blocks.
const BLOCKS = {
  input: (result) => result?.action === "handled",
  session_before_fork: (result) => result?.cancel,
  session_before_switch: (result) => result?.cancel,
  tool_call: (result) => result?.block && (result.reason || "Tool execution was blocked"),
  tool_result: () => false,
};

/** The runner, with each of an event's handlers logging what it decides. */
function logging(self, hook, call) {
  const tell = (command, blocked) => {
    const reason = typeof blocked === "string" ? blocked : "";
    log(self, { hook, call, command, decision: blocked ? "block" : "none", reason });
  };
  const logged = (command, handler) => async (event, context) => {
    try {
      const result = await handler(event, context);
      tell(command, BLOCKS[hook](result));
      return result;
    } catch (error) {
      tell(command, hook === "tool_call" && (error?.message || true));
      throw error;
    }
  };
  const extensions = self.extensions.map((one) => {
    const handlers = (one.handlers.get(hook) ?? []).map((handler) => logged(one.path, handler));
    return { ...one, handlers: new Map([[hook, handlers]]) };
  });
  return Object.create(self, { extensions: { value: extensions }, createContext: { value: () => self.createContext() } });
}

function install() {
  const original = Object.fromEntries(Object.getOwnPropertyNames(runner).map((name) => [name, runner[name]]));
  Object.assign(runner, {
    [installed]: true,
    hasHandlers(event) {
      return event === "tool_call" || original.hasHandlers.call(this, event);
    },
    async emitToolCall(event) {
      const result = await original.emitToolCall.call(logging(this, event.type, event.toolCallId), event);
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
      return original.emitToolResult.call(logging(this, event.type), event);
    },
    emitInput(...given) {
      return original.emitInput.apply(logging(this, "input"), given);
    },
    async emitBoundary(event, ...rest) {
      const result = await original.emitBoundary.call(this, event, ...rest);
      const message = result.entries.findLast((entry) => entry.type === "custom_message");
      if (event.type === "agent_before_settle" && result.continue && message)
        log(this, { hook: event.type, decision: "block", reason: textOf(message) });
      return result;
    },
    emit(event) {
      const done = original.emit.call(event.type in BLOCKS ? logging(this, event.type) : this, event);
      if (event.type === "agent_settled") done.then(() => log(this, { ended: true })); // to await it would slow pi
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
