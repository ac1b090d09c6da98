// Generated from `agentemu schema` by `make node-types`. Do not edit.

export type Step =
  | Say
  | Think
  | Answer
  | Shell
  | Read
  | Write
  | Edit
  | Tool
  | Ask
  | Subagent
  | Skill
  | Plan
  | Parallel
  | Compact
  | Sleep
  | Wait
  | Fail
  | Retry
  | Raw
  | Wire
  | Withhold
  | Exit
  | Hang
  | Ignore
  | Orphan;

/**
 * What the emulated agents say and do.
 */
export interface ScriptSection {
  version?: 1;
  /**
   * A prompt takes the first entry whose `when` holds and that is not used up.
   */
  turns?: EntrySection[];
  /**
   * Answers what no entry does, and is never used up.
   */
  default?: EntrySection | null;
  start?: StartSection[];
  commands?: CommandSection[];
  clis?: {
    [k: string]: CliSection;
  };
  /**
   * Makes ids and timestamps repeat from run to run.
   */
  seed?: string | number | boolean;
  /**
   * Streams text at so many characters a second.
   */
  pace?: number;
  /**
   * The user has already trusted the working folder.
   */
  trusted?: boolean;
}
/**
 * What the agent does for a prompt.
 */
export interface EntrySection {
  when?: WhenSection;
  steps?: Step[];
  /**
   * Short for one `say` (a scalar) or one `answer` (a mapping or a list).
   */
  reply?:
    | string
    | number
    | boolean
    | {
        [k: string]: unknown;
      }
    | unknown[];
  /**
   * FILE.py:FUNCTION, beside the script. It gets the request and returns a reply or steps.
   */
  call?: string | number | boolean;
  /**
   * Played after the turn's final event.
   */
  after?: Step[];
  usage?: UsageSection;
  /**
   * How many prompts it answers.
   */
  times?: number | "always";
  /**
   * A label for messages.
   */
  name?: string | number | boolean;
  /**
   * Lets `verify` pass though it was never used.
   */
  optional?: boolean;
}
/**
 * Every given key must hold.
 */
export interface WhenSection {
  /**
   * The prompt contains this text, or each of these.
   */
  prompt?: (string | number | boolean) | (string | number | boolean)[];
  /**
   * The prompt matches this Python pattern somewhere.
   */
  regex?: string | number | boolean;
  /**
   * The CLI is this one, or one of these.
   */
  cli?:
    | ("claude" | "codex" | "pi" | "opencode" | "qwen" | "copilot" | "grok" | "acp-agent")
    | ("claude" | "codex" | "pi" | "opencode" | "qwen" | "copilot" | "grok" | "acp-agent")[];
  /**
   * The model matches this glob.
   */
  model?: string | number | boolean;
  /**
   * The effort matches this glob.
   */
  effort?: string | number | boolean;
  /**
   * The working folder matches this glob.
   */
  cwd?: string | number | boolean;
  /**
   * Whether the client forbade the agent to write.
   */
  read_only?: boolean;
  /**
   * The instructions that the client added contain this text.
   */
  system?: string | number | boolean;
  /**
   * This text has reached the model from a file, a hook or a skill.
   */
  context?: string | number | boolean;
  /**
   * Whether the client asked for an answer in a shape.
   */
  schema?: boolean;
  /**
   * This is the conversation's Nth prompt, from 1.
   */
  turn?: number;
  /**
   * The CLI's arguments, joined by spaces, contain this text.
   */
  argv?: string | number | boolean;
  /**
   * The CLI's environment has these variables, each matching its glob.
   */
  env?: {
    [k: string]: string | number | boolean;
  };
  /**
   * Whether this process resumed or forked the conversation.
   */
  resumed?: boolean;
  /**
   * These conditions do not all hold.
   */
  not?: WhenSection | null;
}
export interface Say {
  /**
   * Writes text.
   */
  say: (string | number | boolean) | MadeText;
}
/**
 * Text that is read from a file, repeated, or filled in.
 */
export interface MadeText {
  /**
   * A file beside the script.
   */
  file?: string | number | boolean;
  repeat?: string | number | boolean;
  times?: number;
  /**
   * Text with {prompt}, {output} and the regex's groups.
   */
  template?: string | number | boolean;
}
export interface Think {
  /**
   * Writes reasoning.
   */
  think: (string | number | boolean) | MadeText;
}
export interface Answer {
  /**
   * Gives a structured answer, the way this CLI gives one.
   */
  answer: unknown;
}
export interface Shell {
  /**
   * The call's result. With it, the call is offered to hooks but never run.
   */
  output?: (string | number | boolean) | MadeText;
  /**
   * The call fails, without being run.
   */
  failed?: boolean;
  /**
   * How the call must go. Anything else fails the run.
   */
  expect?: "ok" | "refused" | "failed";
  /**
   * Played in place of the remaining steps if the call is refused.
   */
  if_refused?: Step[];
  /**
   * Played in place of the remaining steps if the call fails.
   */
  if_failed?: Step[];
  /**
   * The agent starts it and goes on.
   */
  background?: boolean;
  /**
   * Calls the shell tool. The command really runs.
   */
  shell: (string | number | boolean) | MadeText;
}
export interface Read {
  /**
   * The call's result. With it, the call is offered to hooks but never run.
   */
  output?: (string | number | boolean) | MadeText;
  /**
   * The call fails, without being run.
   */
  failed?: boolean;
  /**
   * How the call must go. Anything else fails the run.
   */
  expect?: "ok" | "refused" | "failed";
  /**
   * Played in place of the remaining steps if the call is refused.
   */
  if_refused?: Step[];
  /**
   * Played in place of the remaining steps if the call fails.
   */
  if_failed?: Step[];
  /**
   * Calls the read tool on this path.
   */
  read: (string | number | boolean) | MadeText;
}
export interface Write {
  /**
   * The call's result. With it, the call is offered to hooks but never run.
   */
  output?: (string | number | boolean) | MadeText;
  /**
   * The call fails, without being run.
   */
  failed?: boolean;
  /**
   * How the call must go. Anything else fails the run.
   */
  expect?: "ok" | "refused" | "failed";
  /**
   * Played in place of the remaining steps if the call is refused.
   */
  if_refused?: Step[];
  /**
   * Played in place of the remaining steps if the call fails.
   */
  if_failed?: Step[];
  write: WriteArguments;
}
/**
 * Calls the write tool. The file is really written.
 */
export interface WriteArguments {
  path: (string | number | boolean) | MadeText;
  content: (string | number | boolean) | MadeText;
}
export interface Edit {
  /**
   * The call's result. With it, the call is offered to hooks but never run.
   */
  output?: (string | number | boolean) | MadeText;
  /**
   * The call fails, without being run.
   */
  failed?: boolean;
  /**
   * How the call must go. Anything else fails the run.
   */
  expect?: "ok" | "refused" | "failed";
  /**
   * Played in place of the remaining steps if the call is refused.
   */
  if_refused?: Step[];
  /**
   * Played in place of the remaining steps if the call fails.
   */
  if_failed?: Step[];
  edit: EditArguments;
}
/**
 * Calls the edit tool.
 */
export interface EditArguments {
  path: (string | number | boolean) | MadeText;
  old: (string | number | boolean) | MadeText;
  new: (string | number | boolean) | MadeText;
}
export interface Tool {
  /**
   * The call's result. With it, the call is offered to hooks but never run.
   */
  output?: (string | number | boolean) | MadeText;
  /**
   * The call fails, without being run.
   */
  failed?: boolean;
  /**
   * How the call must go. Anything else fails the run.
   */
  expect?: "ok" | "refused" | "failed";
  /**
   * Played in place of the remaining steps if the call is refused.
   */
  if_refused?: Step[];
  /**
   * Played in place of the remaining steps if the call fails.
   */
  if_failed?: Step[];
  tool: ToolArguments;
}
/**
 * Calls any tool by the CLI's own name for it.
 */
export interface ToolArguments {
  name: string | number | boolean;
  input?: {
    [k: string]: unknown;
  };
  /**
   * The MCP server that has the tool.
   */
  server?: string | number | boolean;
}
export interface Ask {
  /**
   * The call's result. With it, the call is offered to hooks but never run.
   */
  output?: (string | number | boolean) | MadeText;
  /**
   * The call fails, without being run.
   */
  failed?: boolean;
  /**
   * How the call must go. Anything else fails the run.
   */
  expect?: "ok" | "refused" | "failed";
  /**
   * Played in place of the remaining steps if the call is refused.
   */
  if_refused?: Step[];
  /**
   * Played in place of the remaining steps if the call fails.
   */
  if_failed?: Step[];
  /**
   * For an option, the steps played in place of the remaining ones.
   */
  if_answer?: {
    [k: string]: Step[];
  };
  ask: AskArguments;
}
/**
 * Asks the person, where this CLI can.
 */
export interface AskArguments {
  question: (string | number | boolean) | MadeText;
  options?: (string | number | boolean)[];
}
export interface Subagent {
  /**
   * The call's result. With it, the call is offered to hooks but never run.
   */
  output?: (string | number | boolean) | MadeText;
  /**
   * The call fails, without being run.
   */
  failed?: boolean;
  /**
   * How the call must go. Anything else fails the run.
   */
  expect?: "ok" | "refused" | "failed";
  /**
   * Played in place of the remaining steps if the call is refused.
   */
  if_refused?: Step[];
  /**
   * Played in place of the remaining steps if the call fails.
   */
  if_failed?: Step[];
  /**
   * The agent starts it and goes on.
   */
  background?: boolean;
  subagent: SubagentArguments;
}
/**
 * Runs a subagent, where this CLI can.
 */
export interface SubagentArguments {
  /**
   * A label. Without it, the type.
   */
  name?: string | number | boolean;
  /**
   * The user's own agent of this name, with its tools and hooks.
   */
  type?: string | number | boolean;
  task: (string | number | boolean) | MadeText;
  steps?: Step[];
}
export interface Skill {
  /**
   * The call's result. With it, the call is offered to hooks but never run.
   */
  output?: (string | number | boolean) | MadeText;
  /**
   * The call fails, without being run.
   */
  failed?: boolean;
  /**
   * How the call must go. Anything else fails the run.
   */
  expect?: "ok" | "refused" | "failed";
  /**
   * Played in place of the remaining steps if the call is refused.
   */
  if_refused?: Step[];
  /**
   * Played in place of the remaining steps if the call fails.
   */
  if_failed?: Step[];
  /**
   * Uses the skill of this name.
   */
  skill: string | number | boolean;
}
export interface Plan {
  /**
   * The call's result. With it, the call is offered to hooks but never run.
   */
  output?: (string | number | boolean) | MadeText;
  /**
   * The call fails, without being run.
   */
  failed?: boolean;
  /**
   * How the call must go. Anything else fails the run.
   */
  expect?: "ok" | "refused" | "failed";
  /**
   * Played in place of the remaining steps if the call is refused.
   */
  if_refused?: Step[];
  /**
   * Played in place of the remaining steps if the call fails.
   */
  if_failed?: Step[];
  /**
   * Updates the agent's to-do list.
   */
  plan: PlanItemArguments[];
}
export interface PlanItemArguments {
  text: string | number | boolean;
  status?: "pending" | "in_progress" | "completed";
}
export interface Parallel {
  /**
   * Makes these tool calls in one message.
   */
  parallel: Step[];
}
export interface Compact {
  /**
   * The CLI compacts the conversation here, with this summary.
   */
  compact: (string | number | boolean) | MadeText;
}
export interface Sleep {
  /**
   * The model sends nothing for this many seconds.
   */
  sleep: number;
}
export interface Wait {
  /**
   * The model sends nothing until it is steered, or until a file exists.
   */
  wait: "steer" | WaitArguments;
}
export interface WaitArguments {
  file: (string | number | boolean) | MadeText;
}
export interface Fail {
  /**
   * The model's service refuses, and the turn ends.
   */
  fail:
    | (
        | "auth"
        | "rate_limit"
        | "overloaded"
        | "server"
        | "context_length"
        | "model_not_found"
        | "usage_limit"
        | "invalid_request"
        | "max_tokens"
        | "refusal"
      )
    | FailureArguments;
}
export interface FailureArguments {
  kind:
    | "auth"
    | "rate_limit"
    | "overloaded"
    | "server"
    | "context_length"
    | "model_not_found"
    | "usage_limit"
    | "invalid_request"
    | "max_tokens"
    | "refusal";
  /**
   * The service's own text.
   */
  message?: string | number | boolean;
  /**
   * The service says that its limit ends in so many seconds.
   */
  resets_in?: number;
}
export interface Retry {
  /**
   * The model's service refuses, the CLI retries, and the turn goes on.
   */
  retry:
    | (
        | "auth"
        | "rate_limit"
        | "overloaded"
        | "server"
        | "context_length"
        | "model_not_found"
        | "usage_limit"
        | "invalid_request"
        | "max_tokens"
        | "refusal"
      )
    | FailureArguments;
}
export interface Raw {
  raw: RawArguments;
}
/**
 * Fault: writes this, unchecked.
 */
export interface RawArguments {
  text?: (string | number | boolean) | MadeText;
  json?: unknown;
  base64?: string | number | boolean;
  to?: "stdout" | "stderr";
  newline?: boolean;
}
export interface Wire {
  wire: WireArguments;
}
/**
 * Fault: changes how output is written from here on.
 */
export interface WireArguments {
  /**
   * Bytes a write.
   */
  chunk?: number;
  /**
   * Lines a write.
   */
  batch?: number;
  /**
   * Bytes until nothing more is written.
   */
  cut?: number;
}
export interface Withhold {
  /**
   * Fault: drops the next frame of this type or method.
   */
  withhold: string | number | boolean;
}
export interface Exit {
  /**
   * Fault: ends the process with this status or signal.
   */
  exit:
    | number
    | (
        | "SIGHUP"
        | "SIGINT"
        | "SIGQUIT"
        | "SIGILL"
        | "SIGTRAP"
        | "SIGABRT"
        | "SIGBUS"
        | "SIGFPE"
        | "SIGKILL"
        | "SIGUSR1"
        | "SIGSEGV"
        | "SIGUSR2"
        | "SIGPIPE"
        | "SIGALRM"
        | "SIGTERM"
        | "SIGXCPU"
        | "SIGXFSZ"
        | "SIGSYS"
        | "SIGSTOP"
        | "SIGTSTP"
        | "SIGCONT"
        | "SIGCHLD"
        | "SIGWINCH"
      );
}
export interface Hang {
  /**
   * Fault: stops reading and writing for this many seconds.
   */
  hang: number;
}
export interface Ignore {
  /**
   * Fault: ignores these signals from here on.
   */
  ignore:
    | (
        | "SIGHUP"
        | "SIGINT"
        | "SIGQUIT"
        | "SIGILL"
        | "SIGTRAP"
        | "SIGABRT"
        | "SIGBUS"
        | "SIGFPE"
        | "SIGUSR1"
        | "SIGSEGV"
        | "SIGUSR2"
        | "SIGPIPE"
        | "SIGALRM"
        | "SIGTERM"
        | "SIGXCPU"
        | "SIGXFSZ"
        | "SIGSYS"
        | "SIGTSTP"
        | "SIGCONT"
        | "SIGCHLD"
        | "SIGWINCH"
      )
    | (
        | "SIGHUP"
        | "SIGINT"
        | "SIGQUIT"
        | "SIGILL"
        | "SIGTRAP"
        | "SIGABRT"
        | "SIGBUS"
        | "SIGFPE"
        | "SIGUSR1"
        | "SIGSEGV"
        | "SIGUSR2"
        | "SIGPIPE"
        | "SIGALRM"
        | "SIGTERM"
        | "SIGXCPU"
        | "SIGXFSZ"
        | "SIGSYS"
        | "SIGTSTP"
        | "SIGCONT"
        | "SIGCHLD"
        | "SIGWINCH"
      )[];
}
export interface Orphan {
  /**
   * Fault: leaves a child that holds stdout and stderr open for this many seconds.
   */
  orphan: number;
}
/**
 * The turn's totals.
 */
export interface UsageSection {
  /**
   * Input tokens, without the cached ones.
   */
  input?: number;
  output?: number;
  cache_read?: number;
  cache_write?: number;
  /**
   * Dollars. Without it, the list price.
   */
  cost?: number;
}
/**
 * What a process does as it starts, before it reads input.
 */
export interface StartSection {
  when?: StartWhenSection;
  steps: Step[];
  times?: number | "always";
  name?: string | number | boolean;
  optional?: boolean;
}
export interface StartWhenSection {
  /**
   * The CLI is this one, or one of these.
   */
  cli?:
    | ("claude" | "codex" | "pi" | "opencode" | "qwen" | "copilot" | "grok" | "acp-agent")
    | ("claude" | "codex" | "pi" | "opencode" | "qwen" | "copilot" | "grok" | "acp-agent")[];
}
/**
 * A stand-in for calls of another program on PATH.
 */
export interface CommandSection {
  /**
   * The program's name, and then a glob for its arguments.
   */
  run: string | number | boolean;
  stdout?: string | number | boolean;
  stderr?: string | number | boolean;
  status?: number;
  /**
   * How many calls it answers.
   */
  times?: number | "always";
  /**
   * Lets `verify` pass though it was never used.
   */
  optional?: boolean;
}
/**
 * How one CLI presents itself.
 */
export interface CliSection {
  version?: string | number | boolean;
  models?: (string | number | boolean) | (string | number | boolean)[];
  logged_in?: boolean;
  installed?: boolean;
  /**
   * Further executables that play as this CLI. Only for a CLI of no vendor.
   */
  names?: (string | number | boolean) | (string | number | boolean)[];
}
