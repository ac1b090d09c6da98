// opencode's adapter for the Node host: its plugins and custom tools.
import fs from "node:fs";
import path from "node:path";

import * as bun from "./bun.mjs";
import { shell } from "./shell.mjs";

export const packages = {
  "@opencode-ai/plugin": new URL("./plugin.mjs", import.meta.url).href,
  "@opencode-ai/sdk": new URL("./plugin.mjs", import.meta.url).href,
  bun: new URL("./bun.mjs", import.meta.url).href,
  zod: new URL("./zod.mjs", import.meta.url).href,
};

/** Of these outputs opencode keeps its own reference: a hook may change the value, but a new one is lost. */
const KEPT = {
  "chat.message": ["message", "parts"],
  "command.execute.before": ["parts"],
  "experimental.chat.messages.transform": ["messages"],
  "experimental.chat.system.transform": ["system"],
  "tool.execute.before": ["args"],
};

/** Why opencode itself goes on without a plugin. */
class Refusal extends Error {}

/** What the model is told of a value that a hook or a tool threw. */
function messageOf(error) {
  if (error instanceof Error) return error.message || error.name;
  return typeof error === "object" && error ? (error.message ?? JSON.stringify(error, null, 2)) : String(error);
}

/** JSON would drop a variable that is undefined, which means that it is not set. */
const withNulls = (env) => Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value ?? null]));

function factories(exported, file) {
  const main = exported.default;
  if (typeof main === "function" && !/\bexport\b/.test(fs.readFileSync(file, "utf8"))) {
    throw new Refusal("A function as module.exports is no plugin");
  }
  if (typeof main === "object" && main && ["id", "server", "tui"].some((key) => key in main)) {
    if (typeof main.server !== "function" || main.tui) throw new Refusal("The default export needs server() alone");
    if (typeof main.id !== "string" || !main.id.trim()) throw new Refusal("The default export needs an id");
    return [main.server];
  }
  const found = [...new Set(Object.values(exported))].map((one) => (typeof one === "function" ? one : one?.server));
  if (found.some((one) => typeof one !== "function")) throw new Refusal("Plugin export is not a function");
  return found;
}

export default function start({ query, ask, load, describe }) {
  const plugins = [];
  const tools = new Map();
  const unfinished = new Set();
  const fileOf = new Map();
  let variables = { ...process.env };

  /** Makes these members report that they were reached. They are undefined. */
  function lacking(owner, prefix, ...names) {
    const get = (name) => () => void query("reached", { name: prefix + name });
    for (const name of names) Object.defineProperty(owner, name, { get: get(name), configurable: true });
    return owner;
  }

  /** The SDK's client. `client.app.log(options)` asks Python for "client" with the name "app.log". */
  function client(...names) {
    const call = async (options = {}) => {
      const { status, ...answer } = await ask("client", { name: names.join("."), options });
      if (answer.error && options.throwOnError) throw answer.error;
      return { ...answer, response: new Response(null, { status }) };
    };
    return new Proxy(call, { get: (_, key) => (typeof key === "string" && key !== "then" ? client(...names, key) : undefined) });
  }

  /** opencode fails every prompt once a plugin has returned nothing. */
  function broken(file) {
    query("unemulated", { what: "a plugin that returns no hooks", where: file });
    return { "chat.message": () => Promise.reject(new TypeError("A plugin returned no hooks")) };
  }

  /** Plugins run in opencode's own process, so its commands see the variables that they set. */
  function shareVariables() {
    const names = Object.keys({ ...variables, ...process.env }).filter((name) => variables[name] !== process.env[name]);
    if (names.length) query("variables", { changed: Object.fromEntries(names.map((name) => [name, process.env[name] ?? null])) });
    variables = { ...process.env };
  }

  async function loadPlugin(file, input, options) {
    for (const factory of factories(await load(file), file)) {
      const hooks = (await factory(input, options)) ?? broken(file);
      plugins.push(hooks);
      fileOf.set(hooks, file);
      for (const [name, tool] of Object.entries(hooks.tool ?? {})) tools.set(name, tool);
    }
  }

  async function loadTools(file) {
    const stem = path.parse(file).name;
    for (const [name, tool] of Object.entries(await load(file))) {
      const isTool = ["args", "description", "execute"].every((key) => typeof tool === "object" && tool && key in tool);
      if (isTool) tools.set(name === "default" ? stem : `${stem}_${name}`, tool);
    }
  }

  return {
    async load({ plugins: entries = [], tools: toolFiles = [], input }) {
      const given = { ...input, client: client(), $: shell(), serverUrl: new URL(input.serverUrl ?? "http://localhost:4096") };
      lacking(given, "", "experimental_workspace");
      lacking(given.$, "$.", "braces");
      const get = (known, name) => known[name] ?? void (typeof name === "string" && query("reached", { name: `Bun.${name}` }));
      globalThis.Bun = new Proxy({ ...bun }, { get });
      const errors = [];
      const note = (file) => (error) => errors.push([file, describe(error), error instanceof Refusal]);
      for (const file of toolFiles) await loadTools(file).catch(note(file));
      for (const [file, options] of entries) await loadPlugin(file, given, options).catch(note(file));
      shareVariables();
      const hooks = plugins.map((one) => [fileOf.get(one), Object.keys(one)]);
      return { hooks, tools: Object.fromEntries([...tools].map(([name, tool]) => [name, String(tool.description ?? "")])), errors };
    },

    /** A `config` hook that throws does not stop the others, and what it has changed stays. */
    async configure({ config }) {
      for (const hooks of plugins) await (async () => hooks.config?.(config))().catch(() => {});
      shareVariables();
      return config;
    },

    /** The ids of a provider's models as its hooks leave them, or null if it has none. */
    async models({ provider }) {
      const hooks = plugins.map((one) => one.provider).filter((one) => one?.id === provider.id && one.models);
      for (const hook of hooks) provider.models = await hook.models(provider, {});
      return hooks.length ? Object.keys(provider.models) : null;
    },

    /** Runs one hook of every plugin in turn, and gives back their files and the output, or what one threw. */
    async trigger({ hook, input, output }) {
      const kept = Object.fromEntries((KEPT[hook] ?? []).map((key) => [key, output[key]]));
      const files = [];
      try {
        for (const hooks of plugins.filter((one) => one[hook])) {
          files.push(fileOf.get(hooks));
          await (0, hooks[hook])(input, output);
        }
      } catch (error) {
        const isMistake = error instanceof TypeError || error instanceof ReferenceError;
        return { files, thrown: messageOf(error), problem: isMistake ? `threw ${error}` : "" };
      } finally {
        shareVariables();
      }
      if (hook === "shell.env") output.env = withNulls(output.env ?? {});
      return { files, output: { ...output, ...kept } };
    },

    event({ event }) {
      for (const hooks of plugins) {
        const handled = (async () => hooks.event?.({ event }))().catch((error) => console.error(describe(error)));
        unfinished.add(handled);
        handled.then(() => unfinished.delete(handled));
      }
    },

    async execute({ name, args, context }, abort) {
      const tool = tools.get(name);
      const { callID } = context;
      // Python publishes each update to the plugins too, so Node must go on reading: a `query` would block it.
      let updated = Promise.resolve();
      function metadata(update) {
        const copy = JSON.parse(JSON.stringify(update ?? {}));
        updated = updated.then(() => ask("metadata", { call: callID, update: copy })).catch(() => {});
      }
      const askClient = (request) => updated.then(() => ask("ask", { call: callID, request }));
      const given = lacking({ ...context, abort, metadata, ask: askClient }, "context.", "extra", "messages");
      let result;
      try {
        result = await tool.execute(args, given);
      } finally {
        await updated;
      }
      if (typeof (result?.output ?? result) !== "string") throw new TypeError("A tool must return text");
      return { title: "", metadata: {}, ...(typeof result === "object" ? result : { output: result }) };
    },

    async dispose() {
      await Promise.allSettled([...unfinished, ...plugins.map(async (hooks) => hooks.dispose?.())]);
    },
  };
}
