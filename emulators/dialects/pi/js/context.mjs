// The `ctx` that handlers, tools and commands are given. Only in RPC mode does its `ui` reach the client.
import path from "node:path";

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

/** Returns methods that throw an error saying that they are not emulated. */
export function notEmulated(owner, names) {
  const refuse = (name) => () => {
    throw new Error(`agentemu: ${owner}.${name} is not emulated`);
  };
  return Object.fromEntries(names.map((name) => [name, refuse(name)]));
}

function userInterface({ query, mode }) {
  const show = (method, fields) => void (mode === "rpc" && query("show", { request: { method, ...fields } }));

  async function dialog(method, fields, { signal, timeout } = {}) {
    if (mode !== "rpc" || signal?.aborted) return {};
    const id = query("show", { request: { method, ...fields, timeout }, waits: true });
    let dismiss;
    const answer = await new Promise((resolve) => {
      dialogs.set(id, resolve);
      dismiss = () => resolve(query("dismiss", { id }));
      signal?.addEventListener("abort", dismiss);
      if (timeout) setTimeout(dismiss, timeout);
    });
    dialogs.delete(id);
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

/** `getters` has the methods that Python answers by itself: see GETTERS in extensions.py. */
export function contexts({ query, ask, getters, run, mode }) {
  const ui = userInterface({ query, mode });
  const { model, models, messages } = getters.internal;
  const { getCwd, getEntries, getLeafId, getSessionFile } = getters.sessionManager;
  const getEntry = (id) => getEntries().find((one) => one.id === id);
  const sessionManager = {
    ...getters.sessionManager,
    getEntry,
    getSessionDir: () => path.dirname(getSessionFile() ?? ""),
    getLeafEntry: () => getEntry(getLeafId()),
    getLabel: (id) => getEntries().findLast((one) => one.type === "label" && one.targetId === id)?.label,
    buildSessionContext: () => ({ messages: messages(), thinkingLevel: getters.pi.getThinkingLevel() }),
  };
  const modelRegistry = {
    ...notEmulated("ctx.modelRegistry", ["complete", "stream", "streamSimple", "getApiKeyAndHeaders"]),
    getAll: models,
    getAvailable: models,
    find: (provider, id) => models().find((one) => one.provider === provider && one.id === id),
  };
  const properties = {
    cwd: { get: getCwd, enumerable: true },
    model: { get: model, enumerable: true },
    thinkingLevel: { get: getters.pi.getThinkingLevel, enumerable: true },
    signal: { get: () => (getters.ctx.isIdle() ? undefined : run.controller.signal), enumerable: true },
  };
  const members = {
    ...getters.ctx,
    ...notEmulated("ctx", ["executeTool"]),
    ui,
    mode,
    hasUI: mode === "rpc",
    sessionManager,
    modelRegistry,
    abort: () => void query("abort"),
    shutdown: () => void query("shut_down"),
    compact: ({ onComplete, onError = () => {} } = {}) =>
      void ask("command", { type: "compact" }).then(onComplete, onError),
  };
  const event = () => Object.defineProperties({ ...members }, properties);

  async function replace(request, { withSession } = {}) {
    const { cancelled } = await ask("command", request);
    if (!cancelled) await withSession?.(command());
    return { cancelled };
  }

  const command = () =>
    Object.assign(event(), notEmulated("ctx", ["navigateTree", "reload"]), {
      waitForIdle: async () => void (await ask("wait_for_idle")),
      newSession: (options) => replace({ type: "new_session", parentSession: options?.parentSession }, options),
      switchSession: (sessionPath, options) => replace({ type: "switch_session", sessionPath }, options),
      fork: (entryId, options) => replace({ type: "fork", entryId }, options),
    });

  return { event, command };
}
