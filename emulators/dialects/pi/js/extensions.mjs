// pi's adapter for the Node host: loads the extensions, and calls their handlers, tools and commands.
import { api } from "./api.mjs";
import { contexts, dialogs, trustContext } from "./context.mjs";
import "./package.mjs"; // `require` can give a stand-in only once it has been evaluated
import { journal, notice, python, report, watchGaps } from "./python.mjs";
import { Registry } from "./registry.mjs";
import { RESULTS, operations, payload } from "./results.mjs";
import { listeners } from "./tools.mjs";

const standIn = (file) => new URL(file, import.meta.url).href;
export const packages = { typebox: standIn("./typebox.mjs"), "@sinclair/typebox": standIn("./typebox.mjs") };
for (const scope of ["@earendil-works", "@mariozechner"]) {
  for (const name of ["coding-agent", "ai", "agent-core"]) packages[`${scope}/pi-${name}`] = standIn("./package.mjs");
  packages[`${scope}/pi-tui`] = standIn("./terminal.mjs");
  const source = `export * from "${scope}/pi-ai/compat"; export { Type } from "typebox";`;
  for (const end of ["", "/compat"]) packages[`${scope}/pi-ai${end} installed`] = { source, needs: "dist/compat.js" };
}

export default function start({ query, ask, load, describe, unattended }) {
  Object.assign(python, { query, ask, describe });
  const run = { controller: new AbortController() };
  /** A file is evaluated once for each working folder, and its factory is called for each session. */
  const factories = new Map();
  let registry = new Registry();
  let context;
  // Messages that the `input` handlers still have. A handler that has sent one ends only once it is delivered.
  let sending = Promise.resolve();

  async function emit(event, signal) {
    const { start, view, fold, result, failed, decides } = RESULTS[event.type] ?? {};
    const state = start?.(event, signal) ?? {};
    for (const { path, handler } of registry.handlers(event.type)) {
      const input = decides && JSON.stringify(event);
      try {
        const seen = view ? watchGaps(view(event, state), path) : event;
        const returned = await handler(seen, context.event(path));
        const last = fold?.(returned, event, state, { path, seen });
        if (decides) journal(event.type, path, input, { returned, blocked: last && decides(state) });
        if (last) break;
      } catch (error) {
        report(path, event.type, error);
        const verdict = failed?.(error);
        journal(event.type, path, input, { error, blocked: verdict && (verdict.reason ?? verdict.error) });
        if (verdict) return verdict;
      }
    }
    return result ? result(event, state) : state;
  }

  async function deliver(content, { deliverAs, expandPromptTemplates } = {}) {
    if (expandPromptTemplates) notice("option expandPromptTemplates", "sendUserMessage");
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const text = blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
    const images = blocks.filter((block) => block.type !== "text");
    const streamingBehavior = python.getters.ctx.isIdle() ? undefined : deliverAs;
    const given = await emit({ type: "input", text, images, source: "extension", streamingBehavior });
    if (given.action !== "handled") query("send_user", { text: given.text, images: given.images, behavior: deliverAs });
  }

  function sendUser(content, options) {
    sending = sending
      .then(() => deliver(content, options))
      .catch((error) => report("<runtime>", "send_user_message", error));
  }

  async function loadOne(path, cwd) {
    const extension = { path, handlers: [], providers: {} };
    Object.assign(extension, { tools: new Map(), commands: new Map(), flags: new Map() });
    try {
      const key = `${cwd}\0${path}`;
      const exported = factories.get(key) ?? (await load(path, { apart: true })).default;
      const factory = exported?.default ?? exported;
      if (typeof factory !== "function")
        return { error: `Extension does not export a valid factory function: ${path}` };
      factories.set(key, factory);
      await factory(api(registry, extension, cwd, sendUser));
      return extension;
    } catch (error) {
      // pi compiles the files itself, and so takes some that Node does not.
      if (error instanceof SyntaxError || /^ERR_(?!MODULE_NOT_FOUND)/.test(error?.code)) {
        notice(`loading of a file that Node refuses (${describe(error)})`, path);
      }
      return { error: `Failed to load extension: ${describe(error)}` };
    }
  }

  const awaitingSends =
    (method) =>
    async (...given) => {
      const result = await method(...given);
      await sending;
      return result;
    };

  return {
    configure({ argv, ...given }) {
      process.argv.splice(1, Infinity, ...argv);
      const getter = (owner) => (name) => [name, () => query("get", { owner, name })];
      const owners = Object.entries(query("getters"));
      const getters = owners.map(([owner, names]) => [owner, Object.fromEntries(names.map(getter(owner)))]);
      Object.assign(python, given, { getters: Object.fromEntries(getters) });
    },
    reset() {
      registry.state = "stale";
      registry = new Registry();
    },
    forget: () => factories.clear(),
    async load({ sources, cwd }) {
      const { loaded } = registry;
      for (const { path } of sources) if (!loaded.has(path)) loaded.set(path, await loadOne(path, cwd));
      const all = sources.map((sourceInfo) => Object.assign(loaded.get(sourceInfo.path), { sourceInfo }));
      const extensions = all.filter(({ error }) => !error);
      registry.extensions = extensions;
      const errors = [...loaded].flatMap(([path, { error }]) => (error ? [[path, error]] : []));
      return {
        errors,
        conflicts: registry.conflicts(),
        flags: Object.fromEntries(
          extensions.flatMap(({ flags }) => [...flags].map(([name, { type }]) => [name, type])),
        ),
        commands: extensions.flatMap(({ commands }) => [...commands.keys()]),
        providers: Object.assign({}, ...extensions.map(({ providers }) => providers)),
      };
    },
    async trust({ cwd }) {
      const warnings = [];
      for (const { path, handler } of registry.handlers("project_trust")) {
        try {
          const answer = await handler({ type: "project_trust", cwd }, trustContext(cwd));
          if (answer.trusted === "undecided") continue;
          return { warnings, trusted: answer.trusted === "yes", remember: answer.remember };
        } catch (error) {
          warnings.push(`Extension "${path}" project_trust error: ${describe(error)}`);
        }
      }
      return { warnings };
    },
    bind() {
      context = contexts({ registry, run, emit, sendUser });
      registry.bind();
    },
    environment: () => ({ ...process.env }),
    begin: () => void (run.controller = new AbortController()),
    abort: () => run.controller.abort(),
    dismiss: () => dialogs.forEach((resolve) => resolve()),
    answer: ({ response }) => dialogs.get(response.id)?.(response),
    output: ({ id, text }) => listeners.get(id)?.(Buffer.from(text)),
    // pi 1.10.0 reads no input until the first session has started, so it just ends if a handler awaits a dialog.
    emit: awaitingSends((event, signal) =>
      event.reason === "startup" ? unattended(emit(event)) : emit(event, signal),
    ),
    request: awaitingSends(async ({ messages, tools }) => {
      for (const type of ["context", "context_with_system"]) ({ messages } = await emit({ type, messages }));
      await emit({ type: "before_provider_headers", headers: {} });
      await emit({ type: "before_provider_request", payload: payload(messages, tools) });
      return messages;
    }),
    command: awaitingSends(async ({ name, args }) => {
      const { handler, path } = registry.commands().find((command) => command.name === name);
      try {
        await handler(args, context.command(path));
      } catch (error) {
        report(`command:${name}`, "command", error);
      }
    }),
    prepare({ name, input }) {
      const tool = registry.tool(name)?.tool;
      try {
        return tool?.prepareArguments ? { input: tool.prepareArguments(input) } : {};
      } catch (error) {
        return { error: describe(error) };
      }
    },
    execute: awaitingSends(async ({ name, id, input, args }) => {
      const { extension, tool } = registry.tool(name);
      let running = true;
      function update(partialResult) {
        if (!running) return;
        const event = { toolCallId: id, toolName: name, args, partialResult, parentToolCallId: id.match(/(.*)\//)?.[1] };
        query("progress", event);
        emit({ type: "tool_execution_update", ...event });
      }
      try {
        const result = await tool.execute(id, input, run.controller.signal, update, context.tool(extension.path, id));
        return { ...result, isError: result.isError };
      } finally {
        running = false;
      }
    }),
    /** Runs a client's command with the operations that a `user_bash` handler has returned. */
    async operate({ id, command }, signal) {
      const pieces = [];
      const onData = (data) => void pieces.push(String(data));
      try {
        const { exitCode } = await operations[id].exec(command, python.getters.sessionManager.getCwd(), {
          onData,
          signal,
        });
        return { pieces, exitCode };
      } catch (error) {
        return { pieces, error: describe(error) };
      }
    },
  };
}
