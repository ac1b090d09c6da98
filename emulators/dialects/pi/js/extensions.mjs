// pi's adapter for the Node host: the `pi` that an extension is given, and the calling of its handlers.
import { execFile } from "node:child_process";

import { contexts, dialogs, notEmulated } from "./context.mjs";
import { host } from "./package.mjs";
import { RESULTS } from "./results.mjs";

const standIn = (file) => new URL(file, import.meta.url).href;
export const packages = { typebox: standIn("./typebox.mjs"), "@sinclair/typebox": standIn("./typebox.mjs") };
for (const scope of ["@earendil-works", "@mariozechner"]) {
  for (const name of ["coding-agent", "ai", "agent-core"]) packages[`${scope}/pi-${name}`] = standIn("./package.mjs");
  packages[`${scope}/pi-tui`] = standIn("./terminal.mjs");
}

/** What only a terminal would show. */
const TERMINAL_ONLY = ["Shortcut", "MessageRenderer", "EntryRenderer", "ToolRenderer", "MarkdownTransformer"];
const UNSUPPORTED = [
  "registerProvider",
  "unregisterProvider",
  "registerVirtualModel",
  "registerMcpServer",
  "appendUsage",
];

export default function start({ query, ask, load, describe, unattended }) {
  host.query = query;
  const getters = {};
  const run = { controller: new AbortController() };
  let context, handlers, tools, commands, channels, flags, commandLine;
  // Messages that the `input` handlers still have. A handler that has sent one ends only once it is delivered.
  let sending = Promise.resolve();

  const report = (path, event, error) => query("report", { path, event, error: describe(error) });

  const promptOptions = () => ({
    ...{ cwd: getters.sessionManager.getCwd(), selectedTools: getters.pi.getActiveTools(), appendSystemPrompt: "" },
    ...{ sections: {}, toolSnippets: {}, toolGuidelines: {}, promptGuidelines: [] },
    ...{ hiddenTools: [], contextFiles: [], skills: [] },
  });

  async function emit(event) {
    const { fold, result, failed } = RESULTS[event.type] ?? {};
    const state = {};
    if (event.type === "before_agent_start") {
      Object.assign(event, { systemPrompt: getters.ctx.getSystemPrompt(), systemPromptOptions: promptOptions() });
    }
    for (const { path, handler } of handlers.filter(({ type }) => type === event.type)) {
      try {
        const returned = await handler(event, context.event());
        if (returned && fold?.(returned, event, state)) break;
      } catch (error) {
        report(path, event.type, error);
        if (failed) return failed(describe(error));
      }
    }
    return result ? result(event, state) : state;
  }

  async function sendUser(content, { deliverAs } = {}) {
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const text = blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
    const images = blocks.filter((block) => block.type !== "text");
    const streamingBehavior = getters.ctx.isIdle() ? undefined : deliverAs;
    const given = await emit({ type: "input", text, images, source: "extension", streamingBehavior });
    if (given.action !== "handled") query("send_user", { text: given.text, images: given.images, behavior: deliverAs });
  }

  function exec(command, args = [], { cwd = getters.sessionManager.getCwd(), timeout, signal } = {}) {
    return new Promise((resolve) => {
      const child = execFile(command, args, { cwd, timeout, signal, maxBuffer: 1 << 28 }, (error, stdout, stderr) => {
        const code = error ? Math.max(child.exitCode, 1) : 0;
        resolve({ stdout, stderr, code, killed: child.killed, truncated: false });
      });
      child.stdin.end();
    });
  }

  function subscribe(list, item) {
    list.push(item);
    return () => void (list.includes(item) && list.splice(list.indexOf(item), 1));
  }

  const api = (path) => ({
    ...Object.fromEntries(TERMINAL_ONLY.map((what) => [`register${what}`, () => {}])),
    ...notEmulated("pi", UNSUPPORTED),
    ...getters.pi,
    on(type, handler) {
      query("listen", { event: type });
      return subscribe(handlers, { type, path, handler });
    },
    registerTool(tool) {
      const { name, description, parameters, constrainedSampling, exposure = "direct" } = tool;
      if (typeof parameters !== "object" || !parameters || Array.isArray(parameters)) {
        throw new Error(`Tool "${name}" registered by extension "${path}" must define an object parameter schema.`);
      }
      tools.set(name, tool);
      const active = tool.defaultActive !== false && ["direct", "model-only"].includes(exposure);
      query("add_tool", { declaration: { name: String(name), description, parameters, constrainedSampling }, active });
    },
    registerCommand(name, { description, handler }) {
      commands.set(name, handler);
      query("add_command", { name, path, description });
    },
    registerFlag: (name, options) => void flags.set(name, options),
    getFlag(name) {
      const [flag, value] = [flags.get(name), commandLine[name]];
      return flag && (value === undefined ? flag.default : flag.type === "boolean" || value);
    },
    sendUserMessage(content, options) {
      sending = sending
        .then(() => sendUser(content, options))
        .catch((error) => report("<runtime>", "send_user_message", error));
    },
    sendMessage: (message, { deliverAs, triggerTurn } = {}) =>
      query("send_custom", { message, behavior: deliverAs, trigger: triggerTurn }),
    appendEntry: (customType, data) => query("append_entry", { customType, data }),
    setLabel: (targetId, label) => void query("set_label", { targetId, label }),
    setSessionName: (name) => query("set_name", { name }),
    setActiveTools: (names) => query("set_tools", { names }),
    setThinkingLevel: (level) => query("set_level", { level }),
    setModel: ({ provider, id }) =>
      ask("command", { type: "set_model", provider, modelId: id }).then(Boolean, () => false),
    exec,
    events: {
      on: (channel, handler) => subscribe(channels, { channel, path, handler }),
      emit(channel, data) {
        for (const one of channels.filter((one) => one.channel === channel)) {
          (async () => one.handler(data))().catch((error) => report(one.path, `events:${channel}`, error));
        }
      },
    },
  });

  const awaitingSends = (method) => async (params) => {
    const result = await method(params);
    await sending;
    return result;
  };

  return {
    /** Loads the extensions. Returns the error of each one that fails, and the flags that they register. */
    async load(given) {
      for (const [owner, names] of Object.entries(given.getters)) {
        getters[owner] = Object.fromEntries(names.map((name) => [name, () => query("get", { owner, name })]));
      }
      context = contexts({ query, ask, getters, run, mode: given.mode });
      [handlers, channels, tools, commands, flags] = [[], [], new Map(), new Map(), new Map()];
      commandLine = given.flags;
      const errors = {};
      for (const path of given.paths) {
        try {
          const exported = (await load(path)).default;
          const factory = exported?.default ?? exported;
          if (typeof factory === "function") await factory(api(path));
          else errors[path] = `Extension does not export a valid factory function: ${path}`;
        } catch (error) {
          errors[path] = `Failed to load extension: ${describe(error)}`;
        }
      }
      return { errors, flags: [...flags.keys()] };
    },
    begin: () => void (run.controller = new AbortController()),
    abort: () => run.controller.abort(),
    dismiss: () => dialogs.forEach((resolve) => resolve()),
    answer: (response) => dialogs.get(response.id)?.(response),
    // pi 1.10.0 reads no input until the first session has started, so it just ends if a handler awaits a dialog.
    emit: awaitingSends((event) => (event.reason === "startup" ? unattended(emit(event)) : emit(event))),
    command: awaitingSends(async ({ name, args }) => {
      try {
        await commands.get(name)(args, context.command());
      } catch (error) {
        report(`command:${name}`, "command", error);
      }
    }),
    execute: awaitingSends(async ({ name, id, input }) => {
      let running = true;
      const update = (partialResult) => running && query("progress", { partialResult });
      try {
        const result = await tools.get(name).execute(id, input, run.controller.signal, update, context.event());
        return { ...result, isError: result.isError };
      } finally {
        running = false;
      }
    }),
  };
}
