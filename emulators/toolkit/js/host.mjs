// The Node end of toolkit/node.py: node host.mjs ADAPTER INPUT OUTPUT REPLIES, the last three being descriptors.
//
// ADAPTER's default export is given {query, ask, unattended, load, describe}, and returns what Python may call.
// It also exports `packages`: for each package that the real CLI supplies, the URL of a stand-in.
// Under "SPECIFIER installed" it may have the `source` of what the CLI gives where the package has the file `needs`.
import fs from "node:fs";
import net from "node:net";
import { pathToFileURL } from "node:url";

import { install, load } from "./modules.mjs";

const [adapter, input, output, replies] = process.argv.splice(2);
const asked = new Map();
const running = new Map();
let asks = 0;

const describe = (error) => (error instanceof Error ? error.message : String(error));

function send(message) {
  const bytes = Buffer.from(`${JSON.stringify(message)}\n`);
  for (let at = 0; at < bytes.length;) at += fs.writeSync(Number(output), bytes, at);
}

/** Calls Python and blocks for the result, since much of a CLI's own API is synchronous. */
function query(name, params = {}) {
  send({ query: name, params });
  const chunks = [];
  while (chunks.at(-1)?.at(-1) !== 10) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const size = fs.readSync(Number(replies), chunk);
    if (size === 0) process.exit(0);
    chunks.push(chunk.subarray(0, size));
  }
  return settled(JSON.parse(Buffer.concat(chunks)));
}

/** Calls Python for something that may take time, such as the client's answer. */
function ask(name, params = {}) {
  const id = asks++;
  send({ ask: name, id, params });
  const awake = setInterval(() => {}, 1 << 30);
  return new Promise((resolve) => asked.set(id, resolve)).finally(() => clearInterval(awake)).then(settled);
}

/** Awaits a promise without keeping Node alive for Python's messages: if nothing else can settle it, Node exits. */
function unattended(promise) {
  python.unref();
  return promise.finally(() => python.ref());
}

function settled(answer) {
  if ("error" in answer) throw new Error(answer.error);
  return answer.result ?? undefined;
}

async function run({ id, method, params }) {
  const controller = new AbortController();
  running.set(id, controller);
  try {
    const result = await methods[method](params, controller.signal);
    if (id !== undefined) send({ id, result });
  } catch (error) {
    if (id !== undefined) send({ id, error: describe(error) });
  }
  running.delete(id);
}

function receive(message) {
  if ("cancel" in message) {
    running.get(message.cancel)?.abort();
  } else if ("asked" in message) {
    asked.get(message.asked)(message);
    asked.delete(message.asked);
  } else {
    run(message);
  }
}

const { default: start, packages } = await import(pathToFileURL(adapter));
install(packages, (what, where) => query("unemulated", { what, where }));
const methods = start({ query, ask, unattended, load, describe });

// Not readline: it would also end a line at U+2028.
let pending = "";
const python = new net.Socket({ fd: Number(input), writable: false })
  .setEncoding("utf8")
  .on("data", (chunk) => {
    const lines = chunk.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop();
    for (const line of lines) receive(JSON.parse(line));
  })
  .on("close", () => process.exit(0));
