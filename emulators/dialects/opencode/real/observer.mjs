// An opencode plugin that logs, for the model stub, what the other plugins and the client decide.
import fs from "node:fs";

const { file, pid } = SETTINGS;
const WATCHED = [
  "chat.message",
  "command.execute.before",
  "experimental.text.complete",
  "shell.env",
  "tool.execute.after",
  "tool.execute.before",
];
const LOOKED_UP = ["chat.message", "chat.params", "chat.headers", "experimental.chat.messages.transform"];
const log = (note) => fs.appendFileSync(file, `${JSON.stringify(note)}\n`);
const texts = (output) => [output?.output, ...[output?.parts ?? []].flat().map((part) => part?.text)].filter((text) => typeof text === "string");
const wrapped = new WeakSet();

/** What the output's texts have that they had not before. */
function added(before, output) {
  const fresh = texts(output).filter((text) => !before.includes(text));
  return fresh.map((text) => text.replace(before.find((old) => text.includes(old)) ?? "", ""));
}

function wrap(hooks) {
  if (wrapped.has(hooks)) return;
  wrapped.add(hooks);
  for (const hook of WATCHED.filter((name) => typeof hooks[name] === "function")) {
    const original = hooks[hook];
    const logging = async function (input, output) {
      const note = { hook, session: input?.sessionID, call: input?.callID };
      const before = texts(output);
      try {
        await original.call(this, input, output);
      } catch (error) {
        log({ ...note, thrown: error?.message ?? String(error) });
        throw error;
      }
      log({ ...note, added: added(before, output), input: hook === "tool.execute.before" ? output.args : undefined });
    };
    Reflect.set(hooks, hook, logging);
  }
}

// No plugin is given the others. But before any call, opencode looks up these names on each one's hooks.
function watchLookUps() {
  for (const name of LOOKED_UP) {
    Object.defineProperty(Object.prototype, name, {
      configurable: true,
      get() {
        wrap(this);
      },
      set(value) {
        Object.defineProperty(this, name, { value, configurable: true, enumerable: true, writable: true });
      },
    });
  }
}

export const Observer = async () => {
  if (pid !== process.pid && pid !== process.ppid) return {}; // an opencode that a command has started
  watchLookUps();
  log({ loaded: true });
  // The other plugins' first `chat.message` is not watched, so its output is looked at again before the request.
  const prompts = [];
  const hooks = {
    async "chat.message"({ sessionID }, output) {
      prompts.push([sessionID, texts(output), output]);
    },
    async "experimental.chat.system.transform"() {
      for (const [session, before, output] of prompts.splice(0)) log({ session, added: added(before, output) });
    },
    async config(config) {
      const ours = (entry) => String(entry?.spec ?? entry).endsWith("/agentemu-observer.js");
      for (const key of ["plugin", "plugin_origins"]) config[key] &&= config[key].filter((entry) => !ours(entry));
    },
    async event({ event: { type, properties } }) {
      if (type === "permission.replied") log({ session: properties.sessionID, reply: properties.reply });
    },
  };
  wrapped.add(hooks);
  return hooks;
};
