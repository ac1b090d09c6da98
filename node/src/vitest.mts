import { test as base, type TestAPI } from "vitest";
import { addReport, type Emulation, emulate } from "./index.js";

const root = process.cwd();

/**
 * vitest's `test`, with an `agentemu` fixture that is verified when the test has passed.
 * Unless the test is concurrent, the emulators are on this process's PATH too.
 */
export const test: TestAPI<{ agentemu: Emulation }> = base.extend<{ agentemu: Emulation }>({
  agentemu: async ({ task, skip }, use) => {
    const agentemu = await emulate(undefined, { root });
    const script = agentemu.script.bind(agentemu);
    agentemu.script = (source) =>
      script(source).catch((error) => (error.kind === "unplayable" ? skip(error.message) : Promise.reject(error)));
    if (!task.concurrent) agentemu.useEnv();
    if (process.env.AGENTEMU_COMPARE) console.warn("agentemu: not compared with the real CLIs: use withEmulation");
    await use(agentemu);
    const error = task.result?.state === "fail" ? task.result.errors?.at(-1) : undefined;
    if (error) addReport(error, await agentemu.failureReport().catch(() => ""));
    await agentemu.close({ verify: !error && task.result?.state !== "skip" });
  },
});

export { test as it };
