// The connection to `agentemu control`. All the emulations of a process share one.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { Functions } from "./functions.js";
import type { Problem } from "./types.js";

const PROTOCOL = 1;
const START_SECONDS = 60;
const STDERR_KEPT = 4000;
const INSTALL = "Install the Python package agent-emulators with pip, or set AGENTEMU to its `agentemu` command.";

export type ErrorKind = "verification" | "script" | "unplayable" | "timeout" | "error";

export class AgentEmuError extends Error {
  override name = "AgentEmuError";

  constructor(
    message: string,
    readonly kind: ErrorKind = "error",
    /** What a verification has found. */
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}

interface Message {
  id?: number | null;
  method?: string;
  params?: never;
  result?: unknown;
  error?: { message: string; data?: { kind?: ErrorKind; problems?: Problem[]; notes?: string[] } };
}

export function printNotes(notes: string[] = []): void {
  for (const note of notes) process.stderr.write(`agentemu: ${note}\n`);
}

export class Control {
  static #shared = new Map<string, Control>();

  readonly functions = new Functions();
  readonly #command: string;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ready: Promise<void>;
  readonly #pending = new Map<number, (message: Message) => void>();
  #lastId = 0;
  #stderr = "";
  /** Why no more requests can be answered. */
  #failure?: string;

  /** The running process, or a new one if there is none or it has died. */
  static async get(): Promise<Control> {
    const command = process.env.AGENTEMU || "agentemu";
    let control = Control.#shared.get(command);
    if (!control || control.#failure) {
      control = new Control(command);
      Control.#shared.set(command, control);
    }
    await control.#ready;
    return control;
  }

  private constructor(command: string) {
    this.#command = command;
    // In a group of its own, it outlives a kill of the test's, and cleans up when its stdin closes.
    this.#child = spawn(command, ["control"], { detached: true, env: { ...process.env } });
    this.#child.on("error", (error) => this.#fail(`cannot start \`${command}\` (${error.message}). ${INSTALL}`));
    this.#child.on("close", (status, signal) => this.#fail(this.#whyEnded(signal ?? `status ${status}`)));
    // A program that it has started may keep its pipes open.
    this.#child.on("exit", () =>
      setTimeout(() => this.#child.emit("close", this.#child.exitCode, this.#child.signalCode), 200).unref(),
    );
    this.#child.stdin.on("error", () => {});
    this.#child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT);
      if (this.#lastId > 1) process.stderr.write(text);
    });
    let partial = "";
    this.#child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n"); // not readline, which also ends a line at U+2028
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) this.#receive(line);
    });
    this.#ready = this.#greet();
  }

  async request<T>(method: string, params: object = {}): Promise<T> {
    const id = ++this.#lastId;
    const { result, error } = await new Promise<Message>((resolve) => {
      if (this.#failure) return resolve({ error: { message: this.#failure } });
      this.#send({ id, method, params });
      this.#pending.set(id, resolve);
      this.#holdNodeWhilePending();
    });
    if (!error) return result as T;
    printNotes(error.data?.notes);
    throw new AgentEmuError(error.message, error.data?.kind, error.data?.problems);
  }

  async #greet(): Promise<void> {
    const late = () => this.#fail(`\`${this.#command} control\` did not answer within ${START_SECONDS} s. ${INSTALL}`);
    const timer = setTimeout(late, START_SECONDS * 1000).unref();
    const hello = this.request<{ protocol: number; version: string }>("hello");
    const { protocol, version } = await hello.finally(() => clearTimeout(timer));
    if (protocol !== PROTOCOL) {
      const older = protocol > PROTOCOL ? "this npm package" : "the Python package";
      this.#fail(`agentemu ${version} speaks protocol ${protocol}, and this package ${PROTOCOL}: upgrade ${older}.`);
      throw new AgentEmuError(this.#failure as string);
    }
  }

  #send(message: object): void {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  #receive(line: string): void {
    let message: Message;
    try {
      message = { ...JSON.parse(line) };
    } catch {
      this.#fail(`\`${this.#command}\` printed ${JSON.stringify(line.slice(0, 200))}, which is not JSON. ${INSTALL}`);
      return;
    }
    const { id, method, params } = message;
    if (method) {
      const reply = (response: object) => id !== undefined && this.#send({ id, ...response });
      this.functions
        .answer(method, params as never)
        .then((result) => reply({ result }))
        .catch((error) => reply({ error: { code: -32000, message: String(error?.stack ?? error) } }));
    } else if (typeof id === "number") {
      this.#pending.get(id)?.(message);
      this.#pending.delete(id);
      this.#holdNodeWhilePending();
    }
  }

  #whyEnded(how: string): string {
    if (/No such command .control/.test(this.#stderr)) {
      return `\`${this.#command}\` is too old: it has no \`control\` command. Upgrade the Python package agent-emulators.`;
    }
    return `the \`${this.#command} control\` process ended with ${how}\n${this.#stderr}`.trim();
  }

  #fail(why: string): void {
    this.#failure ??= why;
    for (const resolve of this.#pending.values()) resolve({ error: { message: this.#failure } });
    this.#pending.clear();
    this.#child.stdin.end();
    this.#holdNodeWhilePending();
  }

  #holdNodeWhilePending(): void {
    const child = this.#child;
    for (const handle of [child, child.stdin, child.stdout, child.stderr] as Partial<Pick<Socket, "ref" | "unref">>[]) {
      if (this.#pending.size) handle.ref?.();
      else handle.unref?.();
    }
  }
}
