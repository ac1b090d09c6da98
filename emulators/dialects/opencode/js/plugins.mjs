// opencode's side of the Node host: its plugins and custom tools.
import path from "node:path";

import { shell } from "./shell.mjs";

export const packages = {
  "@opencode-ai/plugin": new URL("./plugin.mjs", import.meta.url).href,
  "@opencode-ai/sdk": new URL("./plugin.mjs", import.meta.url).href,
  zod: new URL("./zod.mjs", import.meta.url).href,
};

export default function start({ query, ask, load, describe }) {
  const plugins = [];
  const tools = new Map();
  const unfinished = new Set();

  /** The SDK's client. `client.app.log(options)` asks Python for "client" with the name "app.log". */
  function client(...names) {
    const call = async (options = {}) => ({ data: await ask("client", { name: names.join("."), options }) });
    return new Proxy(call, { get: (_, key) => (typeof key === "string" && key !== "then" ? client(...names, key) : undefined) });
  }

  async function loadPlugin(file, input, options) {
    const exported = await load(file);
    const factories = exported.default?.server ? [exported.default.server] : new Set(Object.values(exported));
    for (const factory of factories) {
      if (typeof factory !== "function") throw new TypeError("Plugin export is not a function");
      const hooks = (await factory(input, options)) ?? {};
      plugins.push(hooks);
      for (const [name, tool] of Object.entries(hooks.tool ?? {})) tools.set(name, tool);
    }
  }

  async function loadTools(file) {
    const stem = path.parse(file).name;
    for (const [name, tool] of Object.entries(await load(file))) {
      if (typeof tool?.execute === "function") tools.set(name === "default" ? stem : `${stem}_${name}`, tool);
    }
  }

  return {
    async load({ plugins: entries = [], tools: toolFiles = [], input }) {
      const given = { ...input, client: client(), $: shell(), serverUrl: new URL(input.serverUrl ?? "http://localhost:4096") };
      const errors = [];
      const note = (file) => (error) => errors.push([file, describe(error)]);
      for (const [file, options] of entries.map((entry) => [entry].flat())) {
        await loadPlugin(file, given, options).catch(note(file));
      }
      for (const file of toolFiles) await loadTools(file).catch(note(file));
      const hooks = plugins.flatMap((one) => Object.keys(one).filter((name) => typeof one[name] === "function"));
      return { hooks: [...new Set(hooks)], tools: [...tools.keys()], errors };
    },

    /** Runs one hook of every plugin in turn, and gives back both arguments as they left them. */
    async trigger({ hook, input, output }) {
      for (const hooks of plugins) await hooks[hook]?.(input, output);
      return { input, output };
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
      const metadata = (update) => query("metadata", { call: callID, update });
      const result = await tool.execute(args, { ...context, abort, metadata, ask: (request) => ask("ask", { call: callID, request }) });
      return { title: "", metadata: {}, ...(typeof result === "object" ? result : { output: String(result) }) };
    },

    async dispose() {
      await Promise.allSettled([...unfinished, ...plugins.map(async (hooks) => hooks.dispose?.())]);
    },
  };
}
