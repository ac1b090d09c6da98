// The `ctx` that handlers, tools and commands are given. Only in RPC mode does its `ui` reach the client.
import { dirname } from "node:path";

import { checkSurface, notice, python, withGaps } from "./python.mjs";

/** What only a terminal would show. */
const TERMINAL_ONLY = [
  "setWorkingMessage",
  "setWorkingVisible",
  "setWorkingIndicator",
  "setHiddenThinkingLabel",
  "setFooter",
  "setHeader",
  "setEditorComponent",
  "getEditorComponent",
  "addAutocompleteProvider",
  "setToolsExpanded",
  "getTheme",
];
/** Every style of this theme gives its text back unchanged. */
const theme = new Proxy({}, { get: (_, key) => (key === "then" ? undefined : (...given) => given.at(-1)) });

/** What resolves each dialog that waits for the client, by its id. */
export const dialogs = new Map();
/** What `contexts` has returned for the open session. */
let current;

/** The smaller `ctx` of a `project_trust` handler. */
export const trustContext = (cwd) => ({
  cwd,
  mode: python.mode,
  hasUI: false,
  ui: {
    select: async () => {},
    confirm: async () => false,
    input: async () => {},
    notify: (text) => console.error(text),
  },
});

function userInterface(emit) {
  const { query, mode } = python;
  let open = 0;
  const show = (method, fields) => void (mode === "rpc" && query("show", { request: { method, ...fields } }));

  async function dialog(method, fields, { signal, timeout } = {}) {
    if (mode !== "rpc" || signal?.aborted) return {};
    const id = query("show", { request: { method, ...fields, timeout }, waits: true });
    const about = { reason: "ui_prompt", kind: method, title: fields.title || undefined };
    if (open++ === 0) queueMicrotask(() => emit({ type: "ui_prompt_start", ...about }));
    let dismiss;
    const answer = await new Promise((resolve) => {
      dialogs.set(id, resolve);
      dismiss = () => resolve(void query("dismiss", { id }));
      signal?.addEventListener("abort", dismiss);
      if (timeout) setTimeout(dismiss, timeout);
    });
    dialogs.delete(id);
    if (--open === 0) queueMicrotask(() => emit({ type: "ui_prompt_end", ...about }));
    signal?.removeEventListener("abort", dismiss);
    return !answer || answer.cancelled ? {} : answer;
  }

  return {
    ...Object.fromEntries(TERMINAL_ONLY.map((name) => [name, () => {}])),
    confirm: async (title, message, options) =>
      (await dialog("confirm", { title, message }, options)).confirmed ?? false,
    select: async (title, choices, options) => (await dialog("select", { title, options: choices }, options)).value,
    input: async (title, placeholder, options) => (await dialog("input", { title, placeholder }, options)).value,
    editor: async (title, prefill) => (await dialog("editor", { title, prefill })).value,
    notify: (message, notifyType) => show("notify", { message, notifyType }),
    setStatus: (statusKey, statusText) => show("setStatus", { statusKey, statusText }),
    setTitle: (title) => show("setTitle", { title }),
    setEditorText: (text) => show("set_editor_text", { text }),
    pasteToEditor: (text) => show("set_editor_text", { text }),
    setWidget(widgetKey, widgetLines, options) {
      if (typeof widgetLines !== "function")
        show("setWidget", { widgetKey, widgetLines, widgetPlacement: options?.placement });
    },
    custom: async () => undefined,
    onTerminalInput: () => () => {},
    getEditorText: () => "",
    getToolsExpanded: () => false,
    getAllThemes: () => [],
    setTheme: () => ({ success: false, error: "UI not available" }),
    theme,
  };
}

/** Returns what makes each kind of `ctx` for the extension at a path. `getters` is GETTERS of extensions/api.py. */
export function contexts({ registry, run, emit, sendUser }) {
  const { query, ask, getters, mode } = python;
  const ui = userInterface(emit);
  const { model, models, messages, scope, promptOptions, tools } = getters.internal;
  const { getCwd, getEntries, getLeafId, getSessionFile } = getters.sessionManager;
  const getEntry = (id) => getEntries().find((one) => one.id === id);
  const sessionManager = {
    ...getters.sessionManager,
    getEntry,
    getSessionDir: () => dirname(getSessionFile() ?? ""),
    getLeafEntry: () => getEntry(getLeafId()),
    getLabel: (id) => getEntries().findLast((one) => one.type === "label" && one.targetId === id)?.label,
    buildContextEntries: () => query("projection", {}).entries.map(({ sourceEntry }) => sourceEntry),
    buildSessionProjection() {
      const { provider, id: modelId } = model();
      return { ...query("projection", {}), thinkingLevel: getters.pi.getThinkingLevel(), model: { provider, modelId } };
    },
    buildSessionContext: () => ({ messages: messages(), thinkingLevel: getters.pi.getThinkingLevel() }),
  };
  const modelRegistry = {
    getAll: models,
    getAvailable: models,
    find: (provider, id) => models().find((one) => one.provider === provider && one.id === id),
  };
  const properties = {
    cwd: { get: getCwd, enumerable: true },
    model: { get: model, enumerable: true },
    scopedModels: { get: scope, enumerable: true },
    thinkingLevel: { get: getters.pi.getThinkingLevel, enumerable: true },
    signal: { get: () => (getters.ctx.isIdle() ? undefined : run.controller.signal), enumerable: true },
  };
  const members = {
    ...getters.ctx,
    ui,
    mode,
    hasUI: mode === "rpc",
    abort: () => void query("abort"),
    shutdown: () => void query("shut_down"),
    compact: ({ customInstructions, onComplete, onError = () => {} } = {}) =>
      void ask("command", { type: "compact", customInstructions }).then(onComplete, onError),
  };

  function context(path, owner, more = {}) {
    const all = Object.defineProperties(owner ? withGaps(owner, more, path) : more, properties);
    all.sessionManager = new Proxy(withGaps("sessionManager", { ...sessionManager }, path), {
      // pi hands over the whole manager, whose methods for writing its types only hide.
      get(target, key) {
        if (!(key in target) && /^(append|branch|create|get|is|new|reset|set)/.test(String(key))) {
          checkSurface("api", [`sessionManager.${key}`], path);
        }
        return target[key];
      },
    });
    all.modelRegistry = withGaps("modelRegistry", { ...modelRegistry }, path);
    return new Proxy(Object.assign(all, members), { get: (target, key) => (registry.assertCurrent(), target[key]) });
  }

  async function replace(path, request, { withSession, setup, position } = {}) {
    if (setup || position === "at") notice(`option ${setup ? "setup" : "position"} of a new session`, path);
    const { cancelled } = await ask("command", request);
    if (!cancelled) await withSession?.(Object.assign(current.command(path), sending));
    return { cancelled };
  }

  const sending = {
    sendUserMessage: async (content, options) => sendUser(content, options),
    sendMessage: async (message, { deliverAs, triggerTurn } = {}) =>
      query("send_custom", { message, behavior: deliverAs, trigger: triggerTurn }),
  };
  current = {
    event: (path) => context(path),
    tool(path, id) {
      let made = 0;
      async function executeTool(name, args, { onUpdate, signal = run.controller.signal } = {}) {
        if (onUpdate || signal !== run.controller.signal) notice("options of ctx.executeTool", path);
        return ask("execute_tool", { id: `${id}/${++made}`, name, args: args ?? {} });
      }
      return context(path, "toolCtx", Object.defineProperty({ executeTool }, "tools", { get: tools, configurable: true }));
    },
    command: (path) =>
      context(path, "commandCtx", {
        getSystemPromptOptions: promptOptions,
        navigateTree: (target_id, options = {}) => ask("navigate_tree", { target_id, options }),
        reload: async () => void (await ask("reload")),
        waitForIdle: async () => void (await ask("wait_for_idle")),
        newSession: (options) => replace(path, { type: "new_session", parentSession: options?.parentSession }, options),
        switchSession: (sessionPath, options) => replace(path, { type: "switch_session", sessionPath }, options),
        fork: (entryId, options) => replace(path, { type: "fork", entryId }, options),
      }),
  };
  return current;
}
