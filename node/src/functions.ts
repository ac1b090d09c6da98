// Runs a script's functions and generators when the control process asks.

import type { Outcome, ReplyFunction, Request, Script } from "./types.js";

type Steps = Generator<unknown, unknown, Outcome> | AsyncGenerator<unknown, unknown, Outcome>;

interface Params {
  function: string;
  call: number;
  request: Request;
  outcome: Outcome;
}

export class Functions {
  readonly #named = new Map<string, ReplyFunction>();
  readonly #running = new Map<number, Steps>();
  #count = 0;

  /** The script with a name in place of each function. The names are added to `names`. */
  register(script: Script, names: string[]): object {
    const named = <Entry extends { call?: unknown }>(entry: Entry) => {
      if (typeof entry?.call !== "function") return entry;
      const name = `${entry.call.name || "function"}_${++this.#count}`;
      this.#named.set(name, entry.call as ReplyFunction);
      names.push(name);
      return { ...entry, call: { function: name } };
    };
    const turns = Array.isArray(script.turns) ? script.turns.map(named) : script.turns;
    return { ...script, turns, default: script.default && named(script.default) };
  }

  forget(names: string[]): void {
    for (const name of names) this.#named.delete(name);
  }

  async answer(method: string, params: Params): Promise<object> {
    const steps = this.#running.get(params.call);
    this.#running.delete(params.call);
    if (method === "call") {
      const value = await this.#named.get(params.function)?.(params.request);
      return isGenerator(value) ? this.#advance(params.call, value) : { return: value ?? null };
    }
    if (method === "resume" && steps) return this.#advance(params.call, steps, params.outcome);
    if (method === "cancel") await steps?.return(undefined);
    return {};
  }

  async #advance(call: number, steps: Steps, outcome?: Outcome): Promise<object> {
    const { done, value = null } = await steps.next(outcome as Outcome);
    if (done) return { return: value };
    this.#running.set(call, steps);
    return { yield: value };
  }
}

function isGenerator(value: unknown): value is Steps {
  return typeof (value as Partial<Steps> | null)?.next === "function";
}
