// How the other modules reach Python, and tell it what is not emulated.

/** extensions.mjs fills this in: `query`, `ask`, `describe`, `mode`, `commandLine`, `gaps` and `getters`. */
export const python = {};

export const notice = (what, where) => void python.query("unemulated", { what, where });

/** Has the surface table checked for these names of the kind "event" or "api". `path` is the extension's. */
export const checkSurface = (kind, names, path) => void python.query("check_surface", { kind, names, path });

export const report = (path, event, error) => python.query("report", { path, event, error: python.describe(error) });

/** Journals one run of a handler. `blocked` is true, or the reason. Throwing a plain Error is a way to block. */
export function journal(event, path, input, { returned, error, blocked }) {
  const crashed = error !== undefined && (!blocked || (error instanceof Error && error.name !== "Error"));
  const problem = crashed ? `threw ${error}` : "";
  let stdout = "";
  try {
    stdout = JSON.stringify(returned) ?? "";
  } catch {} // pi takes results that JSON cannot hold
  python.query("journal", { event, path, given: input ? JSON.parse(input) : null, stdout, blocked, problem });
}

const gapsOf = (owner) => python.gaps.filter((name) => name.startsWith(`${owner}.`));

/** Adds each method that is not emulated. It gives a notice, and throws unless the object has a part of it. */
export function withGaps(owner, object, path) {
  for (const name of gapsOf(owner)) {
    const key = name.slice(owner.length + 1);
    const { value: part, get } = Object.getOwnPropertyDescriptor(object, key) ?? {};
    const use = (...given) => {
      checkSurface("api", [name], path);
      if (part ?? get) return (part ?? get)(...given);
      throw new Error(`agentemu: ${name.replace(/^\w+Ctx/, "ctx")} is not emulated`);
    };
    Object.defineProperty(object, key, get ? { get: use, enumerable: false } : { value: use, enumerable: true });
  }
  return object;
}

/** Makes the event's fields that are not emulated give a notice when they are read. */
export function watchGaps(event, path) {
  for (const name of gapsOf(event.type)) {
    const key = name.slice(event.type.length + 1);
    const value = event[key];
    const get = () => (checkSurface("event", [name], path), value);
    Object.defineProperty(event, key, { get, enumerable: value !== undefined });
  }
  return event;
}
