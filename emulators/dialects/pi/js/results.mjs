// How the results of an event's handlers are combined. The results of an event that is not here are dropped.
//
// `fold` takes one result into the event, which later handlers see, or into `state`; it returns true to call no more
// handlers. `result` is what Python gets, or else `state`. With `failed`, a handler's exception ends the event, and
// Python gets what `failed` makes of its message.

const defined = (object, keys) =>
  Object.fromEntries(keys.filter((key) => object[key] !== undefined).map((key) => [key, object[key]]));
const cancellable = { fold: ({ cancel }, event, state) => (state.cancel = Boolean(cancel)) };

export const RESULTS = {
  session_before_switch: cancellable,
  session_before_fork: cancellable,
  input: {
    fold(returned, event, state) {
      if (returned.action === "transform") Object.assign(event, defined(returned, ["text", "images"]));
      return (state.action = returned.action) === "handled";
    },
    result: ({ text, images }, { action }) => ({ action, text, images }),
  },
  before_agent_start: {
    fold({ message, systemPrompt }, event, state) {
      if (message) (state.messages ??= []).push({ ...message });
      if (systemPrompt !== undefined) state.systemPrompt = event.systemPrompt = systemPrompt;
    },
  },
  agent_before_settle: {
    fold: (returned, event) => void Object.assign(event, defined(returned, ["entries", "continue"])),
    result: (event) => event,
  },
  message_end: {
    fold: ({ message }, event, state) => void (message && (state.message = event.message = message)),
  },
  tool_call: {
    failed: (reason) => ({ block: true, reason }),
    fold: (returned, event, state) => (state.verdict = returned).block,
    result: ({ input }, { verdict }) => ({ ...verdict, input }),
  },
  tool_result: {
    fold(returned, event, state) {
      const changes = defined(returned, ["content", "details", "structuredContent", "isError"]);
      if (changes.content) delete event.structuredContent;
      Object.assign(event, changes);
      state.changed ||= Object.keys(changes).length > 0;
    },
    result: (event, { changed }) => changed && event,
  },
  user_bash: {
    failed: (error) => ({ error }),
    fold({ operations, result }, event, state) {
      if (operations) throw new Error("agentemu: `operations` from a user_bash handler is not emulated");
      return Object.assign(state, { result });
    },
  },
};
