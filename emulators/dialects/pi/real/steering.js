// A pi extension that tells the model stub when a steering message waits, for `wait: steer`.
const fs = require("node:fs");
const path = require("node:path");

module.exports = (pi) => {
  const tell = (ctx) => {
    const file = path.join(process.env.AGENTEMU_STATE, `pi-${ctx.sessionManager.getSessionId()}.steered`);
    if (ctx.hasUI) fs.writeFileSync(file, ctx.hasPendingMessages() ? "yes" : "");
  };
  pi.on("context", (_, ctx) => tell(ctx));
  pi.on("input", (event, ctx) => {
    if (event.streamingBehavior === "steer") setImmediate(tell, ctx); // it is queued once the handlers are done
  });
};
