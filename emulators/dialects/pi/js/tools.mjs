// The built-in tools, for an extension that builds its own from them. Python does the work: extensions/tools.py.
import { dirname } from "node:path";
import { StringDecoder } from "node:string_decoder";

import { notice, python } from "./python.mjs";

const UPDATE_MS = 100;
const SESSION_VARIABLES = ["PI_SESSION_ID", "PI_SESSION_FILE", "PI_PROVIDER", "PI_MODEL", "PI_REASONING_LEVEL"];

/** What takes the output of each running command, by its number. */
export const listeners = new Map();
let count = 0;

const shellEnvironment = () => ({
  ...process.env,
  PATH: python.query("search_path", { path: process.env.PATH ?? "" }),
});

export const createLocalBashOperations = ({ shellPath } = {}) => ({
  async exec(line, cwd, { onData, signal, timeout, env = shellEnvironment() }) {
    if (signal?.aborted) throw new Error("aborted");
    const id = count++;
    const stop = () => python.query("stop_command", { id });
    listeners.set(id, onData);
    signal?.addEventListener("abort", stop);
    try {
      return await python.ask("run_command", { id, line, cwd, env, path: shellPath, timeout });
    } finally {
      listeners.delete(id);
      signal?.removeEventListener("abort", stop);
    }
  },
});

function spawnContext(command, cwd, { commandPrefix, spawnHook, exposeSessionEnvironment = true }, ctx) {
  const env = shellEnvironment();
  const { sessionManager: session, model, thinkingLevel } = (exposeSessionEnvironment && ctx) || {};
  const values = [session?.getSessionId(), session?.getSessionFile(), model?.provider, model?.id, thinkingLevel];
  SESSION_VARIABLES.forEach((name, at) => (values[at] ? (env[name] = values[at]) : delete env[name]));
  const context = { command: commandPrefix ? `${commandPrefix}\n${command}` : command, cwd, env };
  return spawnHook ? spawnHook(context) : context;
}

async function bash({ command, timeout }, cwd, options, { signal, onUpdate, ctx }) {
  const context = spawnContext(command, cwd, options, ctx);
  const [id, decoder, started] = [count++, new StringDecoder(), Date.now()];
  let [output, shown, due] = ["", "", 0];
  function update() {
    if (output !== shown) onUpdate?.(python.query("shell_progress", { id, output }));
    [shown, due] = [output, Date.now() + UPDATE_MS];
  }
  function onData(data) {
    output += decoder.write(data);
    if (Date.now() >= due) update();
  }
  const stopped = (why) => python.query("shell_stopped", { id, output, why });
  onUpdate?.({ content: [] });
  let status;
  try {
    const { exec } = (options.operations ??= createLocalBashOperations(options));
    const given = { onData, signal, timeout, env: context.env };
    ({ exitCode: status } = await exec.call(options.operations, context.command, context.cwd, given));
  } catch (error) {
    update();
    if (error?.message === "aborted") stopped("Command aborted");
    if (error?.message?.startsWith("timeout:")) stopped(`Command timed out after ${error.message.slice(8)} seconds`);
    throw error;
  }
  update();
  if (typeof status !== "number") stopped("Command terminated without an exit code");
  return python.query("shell_exited", { id, output, status, seconds: Math.round((Date.now() - started) / 100) / 10 });
}

/** The file tools, with an extension's own `operations`. */
const WITH_OPERATIONS = {
  async read(given, path, operations) {
    await operations.access(path);
    if (await operations.detectImageMimeType?.(path)) notice("reading of an image with `operations`", "createReadTool");
    return python.query("show_text", { text: String(await operations.readFile(path)), given });
  },
  async write(given, path, operations) {
    await operations.mkdir(dirname(path));
    await operations.writeFile(path, given.content);
    return { content: [{ type: "text", text: `Successfully wrote to ${given.path}` }] };
  },
  async edit(given, path, operations) {
    try {
      await operations.access(path);
    } catch (error) {
      throw new Error(`Could not edit file: ${given.path}. ${error?.code ? `Error code: ${error.code}` : error}.`);
    }
    const { result, text } = python.query("edit_text", { text: String(await operations.readFile(path)), given });
    await operations.writeFile(path, text);
    return result;
  },
};

async function fileTool(name, given, cwd, { operations }) {
  if (operations && WITH_OPERATIONS[name]) {
    return WITH_OPERATIONS[name](given, python.query("resolve", { path: given.path, cwd }), operations);
  }
  if (operations) notice(`tool ${name} with an extension's \`operations\``, name);
  return python.ask("file_tool", { name, given, cwd });
}

/** Returns the function that makes this tool for a folder. */
export const factory = (name) => (folder, given) => {
  const options = { ...given };
  return {
    ...python.query("declaration", { name }),
    label: name,
    prepareArguments: name === "edit" ? (given) => python.query("edit_arguments", { given }) : undefined,
    execute(id, input, signal, onUpdate, ctx) {
      const cwd = ctx?.cwd || folder;
      return name === "bash"
        ? bash(input, cwd, options, { signal, onUpdate, ctx })
        : fileTool(name, input, cwd, options);
    },
  };
};
