// The data of the Python kit, with the same field names as the script and the journal.

import type { EntrySection, ScriptSection, Step, WhenSection } from "./script.js";

export type { Step } from "./script.js";
export type Cli = Extract<WhenSection["cli"], string>;
export type ProblemKind = "miss" | "error" | "violation" | "unused" | "expectation" | "unemulated";

/** Text is a `say`, a step or a list of steps is played, and any other object is a structured answer. */
export type Reply = string | number | Step | unknown[] | Record<string, unknown>;
type Yielded = string | Step | (Step | string)[];
// biome-ignore lint/suspicious/noConfusingVoidType: a generator need not return anything
type Returned = Reply | void;

/** A generator is sent the outcome of each step that it yields. */
export type ReplyFunction = (
  request: Request,
) => Generator<Yielded, Returned, Outcome> | AsyncGenerator<Yielded, Returned, Outcome> | Promise<Reply> | Reply;

export interface Entry extends Omit<EntrySection, "call"> {
  /** A function, or `FILE.py:FUNCTION`. */
  call?: ReplyFunction | string;
}

export interface Script extends Omit<ScriptSection, "turns" | "default"> {
  /** A prompt takes the first entry whose `when` holds and that is not used up. */
  turns?: Entry[];
  /** Answers what no entry does, and is never used up. */
  default?: Entry;
}

/** A prompt, and what the client asked for along with it. */
export interface Request {
  prompt: string;
  cli: Cli;
  model: string;
  effort: string | null;
  schema: Record<string, unknown> | null;
  system: string;
  read_only: boolean;
  /** This is the conversation's Nth prompt, from 1. */
  turn: number;
  session: string;
  cwd: string;
  kind: string;
}

export interface Outcome {
  allowed: boolean;
  failed: boolean;
  output: string;
  /** The person's answer to an `ask`. */
  answer: string | null;
  /** The message that ended a `wait: steer`. */
  steering: string | null;
}

/** One line of the journal. Its other fields depend on `event`. */
export interface JournalEvent {
  event: string;
  cli: string;
  pid: number;
  time: number;
  // biome-ignore lint/suspicious/noExplicitAny: a test knows which fields its event has
  [field: string]: any;
}

export interface ToolCall {
  /** The CLI's own name for the tool, and its input as the CLI shapes it. */
  name: string;
  input: Record<string, unknown>;
  /** The kind of step that made it, which is the same on every CLI. */
  step: string;
  allowed: boolean | null;
  reason: string;
  output: string | null;
  failed: boolean;
  cli: Cli;
  session: string;
}

export interface Session {
  id: string;
  cli: Cli;
  cwd: string;
  model: string;
  read_only: boolean;
  forked_from: string | null;
  prompts: string[];
  steered: string[];
  replies: unknown[];
  tools: ToolCall[];
  subagents: Session[];
  closed: boolean;
  events: JournalEvent[];
}

export interface Problem {
  kind: ProblemKind | "snapshot";
  message: string;
  details: Record<string, unknown>;
}
