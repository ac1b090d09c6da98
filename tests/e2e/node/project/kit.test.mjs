import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { emulate, withEmulation } from "agent-emulators";
import { ask } from "./ask.cjs";

test("functions and generators answer, in two emulations at once", async () => {
  async function* steps(request) {
    const { failed, output } = yield { shell: "echo seen; false" };
    return `${request.cli} ${failed} ${output.split("\n")[0]}`;
  }
  await using first = await emulate({ turns: [{ call: (request) => `re: ${request.prompt}` }] });
  await using second = await emulate({ default: { call: steps } });
  assert.deepEqual(await Promise.all([ask("a\u2028b", first.env), ask("c", second.env)]), ["re: a\u2028b", "pi true seen"]);
  await first.close();
  assert.deepEqual([await first.prompts(), await second.prompts()], [["a\u2028b"], ["c"]]);
  assert.deepEqual((await second.sessions())[0].replies, ["pi true seen"]);
});

test("a function that throws, a miss and an unused entry reject with the transcript", async () => {
  const call = () => assert.fail("in the function");
  const agentemu = await emulate({ turns: [{ call }, { when: { prompt: "never" }, reply: "x" }] });
  await ask("one", agentemu.env);
  await ask("two", agentemu.env);
  const error = await agentemu.close().catch((error) => error);
  assert.deepEqual(error.problems.map((problem) => problem.kind), ["error", "miss", "unused"]);
  assert.match(error.message, /in the function.*kit\.test\.mjs.*user +two.*--html/s);
});

test("a bad script and a bad argument reject at once", async () => {
  await assert.rejects(emulate({ turns: [{ steps: [{ sya: "x" }] }] }), /turns\[0\].*did you mean `say`/);
  await assert.rejects(emulate("absent.yaml"), { kind: "script", message: /absent\.yaml/ });
  await using agentemu = await emulate();
  await assert.rejects(agentemu.allow("mis"), /kinds/);
  await assert.rejects(agentemu.waitFor("promt"), /is not an event/);
});

test("waitFor, and what is left running is ended and its generator closed", async () => {
  let closed = false;
  function* call() {
    try {
      yield [{ say: "working" }, { wait: { file: "/no/such" } }];
    } finally {
      closed = true;
    }
  }
  const agentemu = await emulate({ turns: [{ call }] });
  const pi = spawn(agentemu.path("pi"), ["-p", "go"], { env: {}, stdio: "ignore" });
  assert.equal((await agentemu.waitFor("say", { text: "work" })).pid, pi.pid);
  assert.equal(await agentemu.waitFor(() => agentemu.live()), 1);
  await agentemu.waitFor(async () => (await agentemu.failureReport()).includes("for the file"));
  await assert.rejects(agentemu.waitFor("end", { timeout: 10 }), { kind: "timeout", message: /for the file .no.such/ });
  await agentemu.close();
  assert.equal(await agentemu.live(), 0);
  await agentemu.waitFor(() => closed);
});

test("a workspace, commands, a snapshot, and this process's environment", async () => {
  const before = [process.cwd(), { ...process.env }];
  const steps = [{ shell: "gh pr list" }, { write: { path: "a.txt", content: "new" } }];
  await withEmulation({ commands: [{ run: "gh pr *" }], turns: [{ steps }] }, async (agentemu) => {
    agentemu.useEnv();
    const folder = await agentemu.workspace({ "a.txt": "old", b: new Uint8Array([255]) });
    await ask("go");
    assert.deepEqual([process.env.PWD, readFileSync("a.txt", "utf8"), readFileSync("b")[0]], [folder, "new", 255]);
    assert.deepEqual((await agentemu.commands())[0].argv, ["gh", "pr", "list"]);
    await assert.rejects(agentemu.snapshot("snapshot.txt"), /no snapshot/);
    await agentemu.snapshot("snapshot.txt", { update: true });
    await agentemu.snapshot("snapshot.txt");
  });
  assert.deepEqual([process.cwd(), { ...process.env }], before);
  assert.ok(existsSync("snapshot.txt"));
});

test("a failed body keeps its error, and gets the transcript", async () => {
  const body = async (agentemu) => assert.equal(await ask("hello", agentemu.env), "other");
  await assert.rejects(withEmulation(undefined, body), { name: "AssertionError", message: /user +hello/ });
});
