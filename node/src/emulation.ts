import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isMainThread } from "node:worker_threads";
import { AgentEmuError, Control, printNotes } from "./control.js";
import type { Cli, JournalEvent, Problem, ProblemKind, Script, Session, ToolCall } from "./types.js";

const WAIT_MS = 30_000;
const POLL_MS = 10;

type Variables = Record<string, string>;
/** A script, or the path of its file. */
export type ScriptSource = Script | string | URL;

export interface Options {
  /** Plays the script on the installed real CLIs. By default, whether AGENTEMU_REAL is set. */
  real?: boolean;
  /** Makes what is not emulated a problem. By default, whether AGENTEMU_EXACT is set. */
  exact?: boolean;
  /** A state folder to keep. */
  state?: string;
  /** The environment to start from. By default, this process's. */
  env?: Record<string, string | undefined>;
  /** Files of this folder that a step changes are put back on closing. */
  root?: string;
}

interface Opened {
  emulation: number;
  state: string;
  env: Variables;
  paths: Partial<Record<Cli, { executable: string; node: string }>>;
}

export function isSet(variable: string): boolean {
  return !["", "0", "false"].includes(process.env[variable] ?? "");
}

/** The control process keeps an emulation's record, which can be read after `close`, until its object is collected. */
const unreachable = new FinalizationRegistry<() => void>((release) => release());

function releasing(control: Control, emulation: number): () => void {
  return () => void control.request("release", { emulation }).catch(() => {});
}

export class Emulation implements AsyncDisposable {
  /** The whole environment for a client. */
  readonly env: Variables;
  /** The state folder, for `agentemu log --state`. */
  readonly state: string;
  readonly #control: Control;
  readonly #opened: Opened;
  readonly #functions: string[] = [];
  /** What `env` was as the control process last gave it. */
  #given: Variables;
  /** The variables of this process before `useEnv` changed them. */
  #replaced?: Record<string, string | undefined>;
  #cwd?: string;
  #closing?: Promise<void>;

  private constructor(
    control: Control,
    opened: Opened,
    /** Whether the installed real CLIs take the emulators' place. */
    readonly real: boolean,
  ) {
    this.#control = control;
    this.#opened = opened;
    this.#given = opened.env;
    this.env = { ...opened.env };
    this.state = opened.state;
  }

  /** @internal */
  static async open(script: ScriptSource | undefined, options: Options): Promise<Emulation> {
    const { real = isSet("AGENTEMU_REAL"), exact = isSet("AGENTEMU_EXACT"), env = process.env, state, root } = options;
    const params = { real, exact, state, root, env: { ...env }, cwd: process.cwd(), pid: process.pid };
    const control = await Control.get();
    const emulation = new Emulation(control, await control.request<Opened>("open", params), real);
    try {
      if (script !== undefined) await emulation.script(script);
    } catch (error) {
      await emulation.close({ verify: false });
      throw error;
    }
    return emulation;
  }

  /** A CLI's executable; with `node`, the file for a client that runs `node PATH`. */
  path(cli: Cli, { node = false } = {}): string {
    const paths = this.#opened.paths[cli];
    if (!paths) throw new AgentEmuError(`there is no ${this.real ? "real " : ""}CLI named ${cli}`);
    return node ? paths.node : paths.executable;
  }

  /** Plays this script from the next prompt on. */
  async script(script: ScriptSource): Promise<void> {
    const isFile = typeof script === "string" || "href" in script;
    const given = isFile ? pathOf(script as string | URL) : this.#control.functions.register(script, this.#functions);
    this.#update((await this.#request<{ env: Variables }>("script", { script: given })).env);
  }

  /** Gives this process `env` until `close`, for a client that takes no environment of its own. */
  useEnv(): void {
    this.#replaced ??= {};
    for (const name of new Set([...Object.keys(process.env), ...Object.keys(this.env)])) {
      if (process.env[name] !== this.env[name]) this.#replace(name);
    }
  }

  /** Makes a folder with these files, commits them, and makes it the working folder. A worker thread cannot move. */
  async workspace(files: Record<string, string | Uint8Array> = {}, { git = true } = {}): Promise<string> {
    const encoded = Object.entries(files).map(([name, content]) => [
      name,
      typeof content === "string" ? content : { base64: Buffer.from(content).toString("base64") },
    ]);
    const made = await this.#request<{ path: string; env: Variables }>("workspace", {
      files: Object.fromEntries(encoded),
      git,
    });
    this.#update(made.env);
    if (isMainThread) {
      this.#cwd ??= process.cwd();
      process.chdir(made.path);
    }
    return made.path;
  }

  /** Every prompt in order, with steering messages and hooks' feedback. */
  prompts(): Promise<string[]> {
    return this.#value("prompts");
  }

  /** Every tool call, allowed or not. */
  tools(): Promise<ToolCall[]> {
    return this.#value("tools");
  }

  /** In the order of their first prompts. */
  sessions(): Promise<Session[]> {
    return this.#value("sessions");
  }

  /** How many sessions are open now. */
  live(): Promise<number> {
    return this.#value("live");
  }

  /** How many sessions were open at once, at most. */
  peak(): Promise<number> {
    return this.#value("peak");
  }

  /** The journal. */
  events(): Promise<JournalEvent[]> {
    return this.#value("events");
  }

  /** One event for each hook that ran. */
  hooks(): Promise<JournalEvent[]> {
    return this.#value("hooks");
  }

  /** One event for each call of the script's `commands`. */
  commands(): Promise<JournalEvent[]> {
    return this.#value("commands");
  }

  /** The run as `agentemu log` prints it. */
  transcript(): Promise<string> {
    return this.#value("transcript");
  }

  /** All that `verify` would report now, allowed or not. */
  problems(): Promise<Problem[]> {
    return this.#value("problems");
  }

  /** What went wrong without being a problem, such as a hook that crashed. */
  warnings(): Promise<string[]> {
    return this.#value("warnings");
  }

  /** Each thing that the run met and that is not emulated. */
  unemulated(): Promise<Problem[]> {
    return this.#value("unemulated");
  }

  /** Ends what the clients left running, and describes each process. */
  stop(): Promise<string[]> {
    return this.#value("stop");
  }

  /** The first event of this name with these fields, waiting for it if need be. `timeout` is in milliseconds. */
  waitFor(event?: string, fields?: Record<string, unknown> & { timeout?: number }): Promise<JournalEvent>;
  /** Waits until the function's result is truthy, and returns that. */
  waitFor<T>(condition: () => T | Promise<T>, options?: { timeout?: number }): Promise<NonNullable<T>>;
  async waitFor(what: string | (() => unknown) = "prompt", { timeout = WAIT_MS, ...fields } = {}): Promise<unknown> {
    if (typeof what === "string") return this.#value("wait_for", { event: what, fields, timeout: timeout / 1000 });
    const deadline = process.uptime() + timeout / 1000; // a test's fake timers leave this clock alone
    for (;;) {
      const found = await what();
      if (found) return found;
      if (process.uptime() > deadline) {
        throw new AgentEmuError(`gave up waiting for the condition\n\n${await this.failureReport()}`, "timeout");
      }
      await sleep(POLL_MS);
    }
  }

  /** Lets problems of these kinds pass; with none named, of every kind. */
  async allow(...kinds: ProblemKind[]): Promise<void> {
    await this.#request("allow", { kinds });
  }

  /** Requires a problem of this kind. */
  async expect(kind: ProblemKind): Promise<void> {
    await this.#request("expect", { kind });
  }

  /** Lets scripted steps change the files in the `root` folder for good. */
  async keepEdits(): Promise<void> {
    await this.#request("keep_edits");
  }

  /** Rejects for a problem that is not allowed, or an expected one that did not happen. */
  async verify(): Promise<void> {
    await this.#request("verify");
  }

  /** Rejects if the transcript so far differs from the file. With `update`, or AGENTEMU_UPDATE, it writes the file. */
  async snapshot(file: string | URL, { update = isSet("AGENTEMU_UPDATE") } = {}): Promise<void> {
    await this.#request("snapshot", { file: typeof file === "string" ? file : pathOf(file), update });
  }

  /** What to show beside a failed test: the transcript, what each emulator waits for, and the problems. */
  failureReport(): Promise<string> {
    return this.#value("failure_report");
  }

  /** @internal */
  compareWith(real: object | undefined, passed: boolean): Promise<never> {
    return real ? this.#value("compare", { real, passed }) : this.#value("summary", { passed });
  }

  /** Ends what is left running, verifies, and rejects with the problems. */
  close({ verify = true } = {}): Promise<void> {
    if (this.#closing) return this.#closing.catch(() => {});
    for (const [name, value] of Object.entries(this.#replaced ?? {})) setVariable(process.env, name, value);
    if (this.#cwd) process.chdir(this.#cwd);
    this.#closing = this.#request<{ notes: string[] }>("close", { verify })
      .then(({ notes }) => printNotes(notes))
      .finally(() => {
        this.#control.functions.forget(this.#functions);
        unreachable.register(this, releasing(this.#control, this.#opened.emulation));
      });
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #request<T>(method: string, params: object = {}): Promise<T> {
    return this.#control.request(method, { emulation: this.#opened.emulation, ...params });
  }

  async #value<T>(method: string, params: object = {}): Promise<T> {
    return (await this.#request<{ value: T }>(method, params)).value;
  }

  /** Takes over what has changed, and keeps what the test has added to `env`. */
  #update(given: Variables): void {
    for (const name of Object.keys({ ...this.#given, ...given })) {
      if (this.#given[name] === given[name]) continue;
      setVariable(this.env, name, given[name]);
      if (this.#replaced) this.#replace(name);
    }
    this.#given = given;
  }

  #replace(name: string): void {
    if (this.#replaced && !(name in this.#replaced)) this.#replaced[name] = process.env[name];
    setVariable(process.env, name, this.env[name]);
  }
}

function pathOf(file: string | URL): string {
  return typeof file === "string" ? resolve(file) : fileURLToPath(file.href);
}

function setVariable(env: Record<string, string | undefined>, name: string, value: string | undefined): void {
  if (value === undefined) delete env[name];
  else env[name] = value;
}
