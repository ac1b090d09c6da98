import { writeFileSync } from "node:fs";
import { withEmulation } from "agent-emulators";
import { ask } from "./ask.cjs";

const script = { turns: [{ steps: [{ write: { path: "a.txt", content: "x" } }, { say: "done" }] }] };
const sides = [];
const body = (differs) => async (agentemu) => {
  await agentemu.workspace();
  await ask("go", agentemu.env);
  if (!differs) sides.push(agentemu.real);
  else if (agentemu.real) writeFileSync("made.txt", "");
};
await withEmulation(script, body(false), { compare: true });
console.log(JSON.stringify([sides, await withEmulation(script, body(true), { compare: true }).catch(String)]));
