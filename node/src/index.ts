import { AgentEmuError, printNotes } from "./control.js";
import { Emulation, isSet, type Options, type ScriptSource } from "./emulation.js";

export type { ErrorKind } from "./control.js";
export type * from "./types.js";
export { AgentEmuError, Emulation, type Options, type ScriptSource };

/** Sets up the emulators with this script. Give your client `env`, and `close` the result. */
export function emulate(script?: ScriptSource, options: Options = {}): Promise<Emulation> {
  return Emulation.open(script, options);
}

export interface TestOptions extends Options {
  /** Runs the body on the real CLIs too, and rejects if the runs differ. By default, whether AGENTEMU_COMPARE is set. */
  compare?: boolean;
}

/** Runs a test's body and closes the emulation. If the body throws, its error gets the transcript. */
export async function withEmulation<T>(
  script: ScriptSource | undefined,
  body: (agentemu: Emulation) => T | Promise<T>,
  { compare = isSet("AGENTEMU_COMPARE"), ...options }: TestOptions = {},
): Promise<T> {
  const real = compare ? await playReal(script, body, options) : undefined;
  const agentemu = await emulate(script, compare ? { ...options, real: false } : options);
  try {
    const result = await body(agentemu);
    const differences: string = real ? await agentemu.compareWith(real, true) : "";
    if (differences) throw new AgentEmuError(differences, "verification");
    await agentemu.close();
    return result;
  } catch (error) {
    addReport(error, await agentemu.failureReport().catch(() => ""));
    await agentemu.close({ verify: false }).catch(() => {});
    throw error;
  }
}

/** The summary of the run on the real CLIs, unless they cannot play the script. */
async function playReal(
  script: ScriptSource | undefined,
  body: (agentemu: Emulation) => unknown,
  options: Options,
): Promise<object | undefined> {
  const agentemu = await emulate(undefined, { ...options, real: true, state: undefined });
  let passed = true;
  try {
    try {
      if (script !== undefined) await agentemu.script(script);
      await body(agentemu);
    } catch (error) {
      if (error instanceof AgentEmuError && error.kind === "unplayable") {
        printNotes([`not compared with the real CLIs: ${error.message}`]);
        return undefined;
      }
      passed = false;
    }
    return await agentemu.compareWith(undefined, passed);
  } finally {
    await agentemu.close({ verify: false });
  }
}

/** Adds a `failureReport` to an error. Test runners print its message or its stack, so it goes into both. */
export function addReport(error: unknown, report: string): void {
  const { message, stack } = Object(error) as Partial<Error>;
  if (!report || typeof message !== "string") return;
  const longer = `${message}\n\n${report}\n`;
  Reflect.set(error as Error, "message", longer);
  Reflect.set(
    error as Error,
    "stack",
    message && stack?.includes(message) ? stack.replace(message, () => longer) : `${stack}\n\n${report}`,
  );
}
