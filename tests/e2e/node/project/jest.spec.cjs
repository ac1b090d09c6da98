const { emulate } = require("agent-emulators");
const { ask } = require("./ask.cjs");

test("a generator answers", async () => {
  function* call() {
    yield "from jest";
  }
  const agentemu = await emulate({ turns: [{ call }] });
  expect(await ask("hello", agentemu.env)).toBe("from jest");
  expect(await agentemu.prompts()).toEqual(["hello"]);
  await agentemu.close();
}, 120_000);
