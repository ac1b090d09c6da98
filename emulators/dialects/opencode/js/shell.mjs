// The `$` that a plugin is given: the common part of Bun's shell, run by /bin/sh.
import { spawn } from "node:child_process";

function quoted(value) {
  if (Array.isArray(value)) return value.map(quoted).join(" ");
  return value?.raw ?? `'${String(value).replaceAll("'", "'\\''")}'`;
}

function run(command, { cwd, env, quiet, throws }) {
  return new Promise((resolve, reject) => {
    const child = spawn("/bin/sh", ["-c", command], { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    const [out, err] = [child.stdout, child.stderr].map((stream) => {
      const chunks = [];
      stream.on("data", (chunk) => chunks.push(chunk));
      if (!quiet) stream.on("data", (chunk) => process.stderr.write(chunk));
      return chunks;
    });
    child.on("error", reject).on("close", (status) => {
      const stdout = Buffer.concat(out);
      const text = () => stdout.toString();
      const result = {
        exitCode: status ?? 1,
        stdout,
        stderr: Buffer.concat(err),
        text,
        json: () => JSON.parse(text()),
      };
      if (status === 0 || !throws) resolve(result);
      else reject(Object.assign(new Error(`Failed with exit code ${result.exitCode}`), result));
    });
  });
}

/** The methods that change `options`, each of which returns `self`. */
function settable(self, options) {
  function set(change) {
    Object.assign(options, change);
    return self;
  }
  return Object.assign(self, {
    cwd: (cwd) => set({ cwd }),
    env: (env) => set({ env }),
    quiet: () => set({ quiet: true }),
    nothrow: () => set({ throws: false }),
    throws: (throws) => set({ throws }),
  });
}

export function shell() {
  const defaults = { throws: true };
  function $(strings, ...values) {
    const options = { ...defaults };
    let started; // as in Bun, a command starts when it is awaited
    const start = () => (started ??= run(String.raw(strings, ...values.map(quoted)), options));
    const command = {
      then: (...handlers) => start().then(...handlers),
      catch: (handler) => start().catch(handler),
      finally: (handler) => start().finally(handler),
      text: () => command.quiet().then((result) => result.text()),
      json: () => command.text().then(JSON.parse),
      async *lines() {
        yield* (await command.text()).split("\n");
      },
    };
    return settable(command, options);
  }
  return Object.assign(settable($, defaults), { escape: quoted });
}
