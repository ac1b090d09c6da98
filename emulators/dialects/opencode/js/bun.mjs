// Stands in for the part of Bun's API that plugins commonly use, both as the global and as the module "bun".
import childProcess from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Readable } from "node:stream";

import { shell } from "./shell.mjs";

export { setTimeout as sleep } from "node:timers/promises";
export const $ = shell();
export const { env } = process;

class BunFile {
  constructor(name) {
    this.name = name;
  }
  get size() {
    return fs.statSync(this.name, { throwIfNoEntry: false })?.size ?? 0;
  }
  exists = () => this.stat().then((found) => found.isFile()).catch(() => false);
  stat = () => fs.promises.stat(this.name);
  bytes = async () => new Uint8Array(await fs.promises.readFile(this.name));
  arrayBuffer = async () => (await this.bytes()).buffer;
  text = async () => new TextDecoder().decode(await this.bytes());
  json = async () => JSON.parse(await this.text());
  write = (content) => write(this, content);
  delete = () => fs.promises.unlink(this.name);
}

export const file = (name) => new BunFile(name);

export async function write(target, content) {
  const name = target instanceof BunFile ? target.name : target;
  const bytes = Buffer.from(content.arrayBuffer ? await content.arrayBuffer() : content);
  if (typeof name === "string") fs.mkdirSync(path.dirname(name), { recursive: true });
  fs.writeFileSync(name, bytes);
  return bytes.length;
}

export function which(name, { PATH = env.PATH ?? "" } = {}) {
  const places = name.includes("/") ? [path.resolve(name)] : PATH.split(":").map((folder) => path.join(folder, name));
  const runs = (found) => found?.isFile() && found.mode & 0o111;
  return places.find((place) => runs(fs.statSync(place, { throwIfNoEntry: false }))) ?? null;
}

/** Node's arguments for a command, which is a list or the `cmd` of its options. Text for stdin is `input`. */
function spawnArguments(given, more, usualStderr) {
  const { cmd, cwd, env, stdin, stdout, stderr, timeout } = Array.isArray(given) ? { ...more, cmd: given } : given;
  if (!which(cmd[0].includes("/") ? path.resolve(cwd ?? "", cmd[0]) : cmd[0], { PATH: env?.PATH })) {
    throw Object.assign(new Error(`Executable not found in $PATH: "${cmd[0]}"`), { code: "ENOENT" });
  }
  const input = typeof stdin === "object" && stdin ? stdin : undefined;
  return [cmd[0], cmd.slice(1), { cwd, env, timeout, input, stdio: [input ? "pipe" : (stdin ?? "ignore"), stdout ?? "pipe", stderr ?? usualStderr] }];
}

export function spawnSync(given, more) {
  const { pid, status, stdout, stderr } = childProcess.spawnSync(...spawnArguments(given, more, "pipe"));
  return { pid, exitCode: status, success: status === 0, stdout, stderr };
}

export function spawn(given, more) {
  const [program, words, options] = spawnArguments(given, more, "inherit");
  const child = childProcess.spawn(program, words, options);
  child.stdin?.on("error", () => {}); // the command need not read it
  if (options.input) new Response(options.input.body ?? options.input).arrayBuffer().then((bytes) => child.stdin.end(Buffer.from(bytes)));
  function readable(stream) {
    const web = stream && Readable.toWeb(stream);
    return web ? Object.assign(web, { text: () => new Response(web).text(), json: () => new Response(web).json() }) : undefined;
  }
  return {
    pid: child.pid,
    stdin: child.stdin ? Object.assign(child.stdin, { flush() {} }) : undefined,
    stdout: readable(child.stdout),
    stderr: readable(child.stderr),
    exited: new Promise((resolve, reject) => child.on("error", reject).on("exit", (status, signal) => resolve(status ?? 128 + os.constants.signals[signal]))),
    get exitCode() {
      return child.exitCode;
    },
    kill: (signal) => void child.kill(signal),
    unref: () => child.unref(),
  };
}
