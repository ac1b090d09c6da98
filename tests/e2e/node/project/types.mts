import { emulate, type Script } from "agent-emulators";

const script: Script = {
  turns: [
    { when: { cli: "pi", not: { prompt: ["a"] } }, steps: [{ shell: "ls", expect: "ok" }, { answer: [1] }] },
    { call: (request) => request.prompt.toUpperCase() },
    {
      *call() {
        const outcome = yield { shell: "ls" };
        return outcome.output;
      },
    },
    // @ts-expect-error: no such step
    { steps: [{ sya: "x" }] },
    // @ts-expect-error: no such failure
    { steps: [{ fail: "rate_limt" }] },
  ],
};
await using agentemu = await emulate(script);
(await agentemu.prompts()) satisfies string[];
// @ts-expect-error: no such CLI
agentemu.path("clod");
