// What the extensions of one session have registered. Python gets it once the session is open.
import { python } from "./python.mjs";

const BUILT_IN = ["read", "bash", "powershell", "edit", "write", "grep", "find", "ls"];

export class Registry {
  /** Each is {path, sourceInfo, handlers, tools, commands, flags, providers}, or has an `error`. */
  loaded = new Map();
  /** Those that count, in their order. */
  extensions = [];
  channels = [];
  /** "loading", "bound", and "stale" once another session has taken over. */
  state = "loading";
  #activated = new Set();

  handlers(type) {
    const of = ({ path, handlers }) => handlers.filter((one) => one.type === type).map((one) => ({ ...one, path }));
    return this.extensions.flatMap(of);
  }

  /** The first extension that has a tool of this name, and that tool. */
  tool(name) {
    const extension = this.extensions.find(({ tools }) => tools.has(name));
    return extension && { extension, tool: extension.tools.get(name) };
  }

  /** Commands with one name are told apart as NAME:1, NAME:2. */
  commands() {
    const all = this.extensions.flatMap(({ commands, path, sourceInfo }) =>
      [...commands.values()].map((command) => ({ ...command, path, sourceInfo })),
    );
    return all.map((command) => {
      const same = all.filter(({ name }) => name === command.name);
      return same.length > 1 ? { ...command, name: `${command.name}:${same.indexOf(command) + 1}` } : command;
    });
  }

  /** An error, as [path, message], for each tool or flag that an earlier extension has too. */
  conflicts() {
    return this.extensions.flatMap((extension) =>
      Object.entries({ tools: 'Tool "', flags: 'Flag "--' }).flatMap(([kind, start]) =>
        [...extension[kind].keys()].flatMap((name) => {
          const first = this.extensions.find((other) => other[kind].has(name));
          return first === extension ? [] : [[extension.path, `${start}${name}" conflicts with ${first.path}`]];
        }),
      ),
    );
  }

  bind() {
    for (const { handlers, tools } of this.extensions) {
      for (const { type } of handlers) python.query("listen", { event: type });
      for (const name of tools.keys()) this.publishTool(name);
    }
    this.publishCommands();
    for (const name of BUILT_IN) this.#activated.add(name);
    this.state = "bound";
  }

  /** Registering a tool switches it on only the first time, and a built-in one only while loading. */
  publishTool(key) {
    const { tool } = this.tool(key);
    const { name, description, parameters, constrainedSampling, exposure, defaultActive } = tool;
    const active = defaultActive !== false && !this.#activated.has(name);
    if (active) this.#activated.add(name);
    const declared = { name: String(name), description, parameters, constrainedSampling };
    python.query("add_tool", { declared, active, exposure, sequential: tool.executionMode === "sequential" });
  }

  publishCommands() {
    const commands = this.commands().map(({ name, description, sourceInfo }) => ({ name, description, sourceInfo }));
    python.query("set_commands", { commands });
  }

  assertCurrent() {
    if (this.state === "stale") throw new Error("This extension ctx is stale after session replacement or reload.");
  }
}
