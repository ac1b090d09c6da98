// Leaves an emulation open, with a process and an emulator that run on, until stdin ends.
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { emulate } from "agent-emulators";

const agentemu = await emulate({ default: { steps: [{ sleep: 600 }] } });
const options = { env: agentemu.env, stdio: "ignore", detached: true };
spawn("sleep", ["600"], options).unref();
spawn("pi", ["-p", "go"], options).unref();
await agentemu.waitFor("prompt");
console.log("started");
if (await text(process.stdin)) {
  await agentemu.waitFor("end").catch((error) => console.log(error.message));
  await (await emulate()).close(); // a new control process ends what the killed one left
}
