// The `pi` that an extension is given.
import { execFile } from "node:child_process";
import { constants } from "node:os";

import { checkSurface, python, report, withGaps } from "./python.mjs";

/** What only a terminal would show. */
const TERMINAL_ONLY = ["Shortcut", "MessageRenderer", "EntryRenderer", "ToolRenderer", "MarkdownTransformer"];
const NOT_YET = "Extension runtime not initialized. Action methods cannot be called during extension loading.";
const nothing = () => {};

function exec(command, args = [], { cwd, timeout, signal }) {
  return new Promise((resolve) => {
    const child = execFile(command, args, { cwd, timeout, signal, maxBuffer: 1 << 28 }, (error, stdout, stderr) => {
      const ended = child.signalCode ?? (child.killed && child.exitCode === null ? "SIGTERM" : null);
      const code = ended ? 128 + constants.signals[ended] : error ? Math.max(child.exitCode, 1) : 0;
      if (error?.syscall) stderr ||= error.message;
      resolve({ stdout, stderr, code, killed: child.killed, truncated: false });
    });
    child.stdin?.end();
  });
}

function subscribe(list, item) {
  list.push(item);
  return () => void (list.includes(item) && list.splice(list.indexOf(item), 1));
}

function toolInfo(registry, declared) {
  const { name, description, parameters } = declared;
  const { tool = declared, extension } = registry.tool(name) ?? {};
  const { outputSchema, promptGuidelines, exposure = "direct", namespace, annotations } = tool;
  const path = `builtin:${name.startsWith("mcp__") ? "mcp" : name}`;
  const sourceInfo = extension?.sourceInfo ?? { path, source: "builtin", scope: "temporary", origin: "top-level" };
  return {
    name,
    description,
    parameters,
    outputSchema,
    promptGuidelines,
    exposure,
    namespace,
    annotations,
    sourceInfo,
  };
}

/** The methods that need an open session. */
function actions(registry, sendUser) {
  const { query, ask, getters } = python;
  return {
    ...getters.pi,
    getAllTools: () => getters.internal.tools().map((declared) => toolInfo(registry, declared)),
    sendUserMessage: sendUser,
    sendMessage: (message, { deliverAs, triggerTurn } = {}) =>
      query("send_custom", { message, behavior: deliverAs, trigger: triggerTurn }),
    appendEntry: (customType, data) => query("append_entry", { customType, data }),
    setLabel: (targetId, label) => void query("set_label", { targetId, label }),
    setSessionName: (name) => query("set_name", { name }),
    setActiveTools: (names) => query("set_tools", { names: [...names] }),
    setThinkingLevel: (level) => query("set_level", { level }),
    setModel: ({ provider, id }) =>
      ask("command", { type: "set_model", provider, modelId: id }).then(Boolean, () => false),
  };
}

function registrations(registry, extension, cwd) {
  const { path, handlers, tools, commands, flags, providers } = extension;
  const bound = () => registry.state === "bound";
  return {
    ...Object.fromEntries(TERMINAL_ONLY.map((what) => [`register${what}`, nothing])),
    on(type, handler) {
      checkSurface("event", [String(type)], path);
      if (bound()) python.query("listen", { event: type });
      return subscribe(handlers, { type, handler });
    },
    registerTool(tool) {
      const { name, parameters } = tool;
      if (typeof parameters !== "object" || !parameters || Array.isArray(parameters)) {
        throw new Error(`Tool "${name}" registered by extension "${path}" must define an object parameter schema.`);
      }
      const unread = Object.keys(tool).filter((key) => tool[key] && python.gaps.includes(`tool.${key}`));
      for (const key of unread) checkSurface("api", [`tool.${key}`], path);
      tools.set(name, tool);
      if (bound()) registry.publishTool(name);
    },
    registerCommand(name, options) {
      if (typeof name !== "string" || !name) {
        throw new Error(`Command registered by extension "${path}" must have a non-empty string name.`);
      }
      if (typeof options?.handler !== "function") {
        throw new Error(`Command "/${name}" registered by extension "${path}" must define handler().`);
      }
      commands.set(name, { ...options, name });
      if (bound()) registry.publishCommands();
    },
    registerFlag(name, options) {
      if (options.default !== undefined && typeof options.default !== options.type) {
        throw new Error(`Invalid default for flag "${name}": expected ${options.type}, got ${typeof options.default}`);
      }
      flags.set(name, options);
    },
    getFlag(name) {
      const [flag, value] = [flags.get(name), bound() ? python.commandLine[name] : undefined];
      return flag && (value === undefined ? flag.default : flag.type === "boolean" || value);
    },
    exec: (command, args, options) => exec(command, args, { ...options, cwd: options?.cwd ?? cwd }),
    // These are not emulated, but the run can go on without them.
    registerProvider: (name, config) => void (typeof name === "string" && (providers[name] = config)),
    ...{ unregisterProvider: nothing, registerVirtualModel: nothing, unregisterVirtualModel: nothing },
    ...{ registerMcpServer: nothing, unregisterMcpServer: nothing, getMcpServers: () => [] },
    ...{ registerPendingNamespace: nothing, getPendingNamespaces: () => [], appendUsage: nothing },
  };
}

export function api(registry, extension, cwd, sendUser) {
  const { path } = extension;
  const checked = (methods, needsSession) =>
    Object.entries(methods).map(([name, method]) => [
      name,
      (...given) => {
        registry.assertCurrent();
        if (needsSession && registry.state === "loading") throw new Error(NOT_YET);
        return method(...given);
      },
    ]);
  const events = {
    on: (channel, handler) => subscribe(registry.channels, { channel, path, handler }),
    emit(channel, data) {
      for (const one of registry.channels.filter((one) => one.channel === channel)) {
        (async () => one.handler(data))().catch((error) => report(one.path, `events:${channel}`, error));
      }
    },
  };
  const methods = [...checked(registrations(registry, extension, cwd)), ...checked(actions(registry, sendUser), true)];
  return withGaps("pi", { ...Object.fromEntries(methods), events }, path);
}
