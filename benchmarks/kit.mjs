// For each line of stdin, sets up and closes an emulation with a new script, and then prints a line.
import { createInterface } from "node:readline";
import { emulate } from "../node/dist/index.js";

for await (const reply of createInterface({ input: process.stdin })) {
  await (await emulate({ turns: [{ reply, optional: true }] })).close();
  console.log();
}
