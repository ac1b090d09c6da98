const { execFile } = require("node:child_process");

/** Takes one turn on pi, and gives all that it printed. */
exports.ask = (prompt, env) =>
  new Promise((resolve) => {
    execFile("pi", ["-p", prompt], { env }, (_, stdout, stderr) => resolve((stdout + stderr).trim())).stdin.end();
  });
