// How the results of an event's handlers are combined. The results of an event that is not here are dropped.
//
// `start` makes the `state`. `view` makes the object that one handler gets, where pi gives each its own. `fold` takes
// one result into the event or the state; it returns true to call no more handlers. `result` is what Python gets, or
// else `state`. With `failed`, a handler's exception ends the event, and Python gets what `failed` makes of it.
// Each handler of an event with `decides` is journalled. It gives true, or the reason, if the last one has blocked.
import { apiMessages, convertToLlm } from "./messages.mjs";
import { checkSurface, notice, python, report } from "./python.mjs";

const OUTCOME = ["content", "details", "structuredContent", "isError", "usage"];
/** Those that a `before_agent_start` handler may change. */
const PROMPT_OPTIONS = [
  ...["selectedTools", "forceSystemPrompt", "customPrompt", "appendSystemPrompt"],
  ...["contextFiles", "promptGuidelines", "sections"],
];
const BLOCKED = "Tool execution was blocked";
const INVALID_BASH =
  "Invalid user_bash handler result: return undefined for local execution " +
  "or exactly one valid { operations } or { result } object";

/** Those that `user_bash` handlers have returned. Python knows each by its place. */
export const operations = [];

const text = JSON.stringify;
const copy = (event) => ({ ...event });
const defined = (object, keys) =>
  Object.fromEntries(keys.filter((key) => object?.[key] !== undefined).map((key) => [key, object[key]]));
const callsOf = ({ role, content }) => (role === "assistant" ? content?.filter(({ type }) => type === "toolCall") : []);
const isSystem = ({ role }) => role === "system";

const always = () => true;
const cancellable = { decides: always, fold: (returned, event, state) => (state.cancel = Boolean(returned?.cancel)) };
/** The last result counts, unless an earlier one cancels. */
const replaceable = {
  start: (event, signal) => void (event.signal = signal),
  view: copy,
  fold: (returned, event, state) => returned && (state.verdict = returned).cancel,
  result: (event, { verdict }) => verdict,
};

/** What the model would be sent if the entries that handlers have returned so far were added. */
function boundaryContext({ type, entries }) {
  const { entries: contextEntries, messages } = python.query("projection", { drafts: entries });
  const llmMessages = convertToLlm(messages);
  const pendingMessages = python.getters.internal.pending();
  const last = llmMessages.findLast((message) => !isSystem(message));
  const queued = pendingMessages.length > 0 && (type === "turn_end" || last?.role === "assistant");
  const canContinue = queued || Boolean(last && llmMessages.at(-1).role !== "assistant");
  return { contextEntries, contextMessages: messages, llmMessages, pendingMessages, canContinue };
}

const boundary = {
  view: (event) => ({
    ...event,
    get context() {
      return boundaryContext(event);
    },
  }),
  fold: (returned, event) => void Object.assign(event, defined(returned, ["entries", "continue"])),
  result: (event) => defined(event, ["entries", "continue"]),
};

/** For a part of an event that a handler could change in pi itself, and cannot here. */
const unchanging = (what, part) => ({
  start: (event) => ({ before: text(part(event)) }),
  fold(returned, event, state, { path }) {
    const now = text(part(event));
    if (now !== state.before) notice(`change to ${what} by a ${event.type} handler`, path);
    state.before = now;
  },
  result: () => ({}),
});

/** The script answers the newest message as it was, whatever a handler makes of it. */
const forModel = (visible) => ({
  start: ({ messages }) => ({ newest: text(messages.at(-1)?.content) }),
  view: ({ type, messages }) => ({ type, messages: messages.filter(visible) }),
  fold(returned, event, state, { path, seen }) {
    const kept = event.messages.filter((message) => !visible(message));
    event.messages = [...kept, ...(returned?.messages ?? seen.messages)];
    if (state.newest && !event.messages.some(({ content }) => text(content) === state.newest)) {
      notice(`change by a ${event.type} handler to the message that the script answers`, path);
      state.newest = undefined;
    }
  },
  result: (event) => event,
});

const isBashResult = (result) =>
  typeof result?.output === "string" &&
  "exitCode" in result &&
  ["undefined", "number"].includes(typeof result.exitCode) &&
  [result.cancelled, result.truncated].every((flag) => typeof flag === "boolean");

/** The outline of a request to the model. */
export function payload(messages, tools) {
  const { id: model, maxTokens } = python.getters.internal.model();
  return {
    model,
    max_tokens: maxTokens,
    stream: true,
    system: [{ type: "text", text: python.getters.ctx.getSystemPrompt() }],
    messages: apiMessages(messages),
    tools: tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
  };
}

export const RESULTS = {
  session_before_switch: cancellable,
  session_before_fork: cancellable,
  session_before_compact: {
    ...replaceable,
    start(event, signal) {
      const { fileOps } = event.preparation;
      for (const how in fileOps) fileOps[how] = new Set(fileOps[how]);
      event.signal = signal;
    },
  },
  session_before_tree: replaceable,
  resources_discover: {
    start: () => ({ found: [] }),
    fold: (returned, event, { found }, { path }) => void found.push({ ...returned, path }),
  },
  context: forModel((message) => !isSystem(message)),
  context_with_system: forModel(() => true),
  before_provider_request: {
    view: copy,
    fold(returned, event, state, { path }) {
      if (returned === undefined) return;
      event.payload = returned;
      checkSurface("event", ["before_provider_request.payload"], path);
    },
  },
  before_provider_headers: { view: copy },
  after_provider_response: { view: copy },
  input: {
    decides: always,
    view: copy,
    fold(returned, event, state) {
      if (returned?.action === "transform") Object.assign(event, defined(returned, ["text", "images"]));
      return (state.action = returned?.action) === "handled";
    },
    result: ({ text, images }, { action }) => ({ action, text, images }),
  },
  before_agent_start: {
    start(event) {
      python.query("set_prompt_options", { options: {} });
      event.systemPromptOptions = python.getters.internal.promptOptions();
      return { before: structuredClone(event.systemPromptOptions) };
    },
    view: (event) => ({
      ...event,
      get systemPrompt() {
        return event.systemPromptOptions.forceSystemPrompt ?? python.getters.ctx.getSystemPrompt();
      },
    }),
    fold(returned, { systemPromptOptions: options }, state, { path }) {
      if (returned?.message) (state.messages ??= []).push({ ...returned.message });
      if (returned?.systemPrompt !== undefined) options.forceSystemPrompt = returned.systemPrompt;
      const changed = Object.keys(options).filter((key) => text(options[key]) !== text(state.before[key]));
      for (const key of changed.filter((key) => !PROMPT_OPTIONS.includes(key))) {
        notice(`change to systemPromptOptions.${key} by a handler`, path);
      }
      python.query("set_prompt_options", { options: defined(options, changed) });
    },
    result({ systemPromptOptions: { selectedTools, forceSystemPrompt } }, { before, messages }) {
      if (text(selectedTools) !== text(before.selectedTools)) python.query("set_tools", { names: selectedTools });
      return { messages, systemPrompt: forceSystemPrompt };
    },
  },
  turn_end: boundary,
  agent_before_settle: boundary,
  message_start: unchanging("the message", (event) => event.message),
  message_end: {
    start: ({ message }) => ({ calls: text(callsOf(message)) }),
    view: copy,
    fold(returned, event, state, { path }) {
      const message = returned?.message ?? event.message;
      if (message.role === event.message.role) event.message = message;
      else report(path, event.type, "message_end handlers must return a message with the same role");
      const calls = text(callsOf(event.message));
      if (calls !== state.calls) notice("change to a tool call by a message_end handler", path);
      state.calls = calls;
    },
    result: ({ message }) => ({ message }),
  },
  tool_execution_start: unchanging("the arguments", (event) => event.args),
  tool_execution_end: unchanging("the result", (event) => event.result),
  // A change inside `input` counts, and a new `input` does not.
  tool_call: {
    decides: ({ verdict }) => String(verdict.reason || BLOCKED),
    start: ({ input }) => ({ input }),
    failed: (error) => ({
      reason: error instanceof Error ? error.message || BLOCKED : `Extension failed, blocking execution: ${error}`,
    }),
    fold: (returned, event, state) => returned && (state.verdict = returned).block,
    result: (event, { verdict = {}, input }) =>
      verdict.block ? { reason: String(verdict.reason || BLOCKED), terminate: verdict.terminate } : { input },
  },
  // A change inside a field counts. A new value of a field counts only once some handler has returned one.
  tool_result: {
    decides: always,
    start: (event) => ({ own: defined(event, OUTCOME), before: text(defined(event, OUTCOME)) }),
    fold(returned, event, state) {
      const changes = defined(returned, OUTCOME);
      if ("content" in changes) delete event.structuredContent;
      Object.assign(event, changes);
      state.changed ||= Object.keys(changes).length > 0;
    },
    result(event, { changed, own, before }) {
      if (!changed) return text(own) !== before && own;
      const given = Object.entries(defined(event, OUTCOME)).filter(([, value]) => value !== null);
      return { ...own, structuredContent: undefined, ...Object.fromEntries(given) };
    },
  },
  user_bash: {
    decides: ({ result }) => Boolean(result),
    failed: (error) => ({ error: python.describe(error) }),
    fold(returned, event, state) {
      if (returned === undefined) return false;
      const { result, operations: given } = returned ?? {};
      if (given === undefined && isBashResult(result)) return (state.result = result);
      if (result !== undefined || typeof given?.exec !== "function") throw new Error(INVALID_BASH);
      state.operations = operations.push(given) - 1;
      return true;
    },
  },
};
