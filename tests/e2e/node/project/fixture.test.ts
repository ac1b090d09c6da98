import { test } from "agent-emulators/vitest";
import { expect } from "vitest";
// @ts-expect-error: it has no types
import { ask } from "./ask.cjs";

test("the emulators are on PATH, and the root folder is protected", async ({ agentemu }) => {
  await agentemu.script({ turns: [{ steps: [{ write: { path: "kept.txt", content: "lost" } }, { say: "done" }] }] });
  expect(await ask("go")).toBe("done");
});

for (const reply of ["one", "two"]) {
  test.concurrent(`concurrent ${reply}`, async ({ agentemu }) => {
    await agentemu.script({ turns: [{ reply }] });
    expect(await ask("go", agentemu.env)).toBe(reply);
  });
}

test("fails, with the transcript", async ({ agentemu }) => {
  expect(await ask("say it", agentemu.env)).toBe("other");
});

test("fails as it is verified", ({ agentemu }) => agentemu.script({ turns: [{ reply: "unused" }] }));

test("is not verified once it is skipped", async ({ agentemu, skip }) => {
  await agentemu.script({ turns: [{ reply: "unused" }] });
  skip();
});
