// Imports the user's files as leniently as the real CLIs' loaders do: TypeScript, ES modules named .js,
// paths without a suffix, and packages that the CLI supplies.
import fs from "node:fs";
import module from "node:module";
import { pathToFileURL } from "node:url";

import * as hooks from "./resolver.mjs";

let loads = 0;
let notice;

/** `onMissing` is told of each use of a name that a stand-in lacks. */
export function install(packages, onMissing) {
  notice = onMissing;
  if (module.registerHooks) {
    hooks.initialize(packages);
    module.registerHooks({ resolve: hooks.resolve, load: hooks.load });
  } else {
    module.register?.("./resolver.mjs", import.meta.url, { data: packages }); // before Node 22.15
  }
}

/** The exports of a file or a folder, evaluated anew. With `apart`, so is the TypeScript that it imports by a path. */
export function load(path, { apart } = {}) {
  const file = hooks.fileAt(path);
  if (!file) throw new Error(`Cannot find module '${path}'`);
  return import(`${pathToFileURL(fs.realpathSync(file))}?load=${loads++}${apart ? "&apart" : ""}`);
}

/** Returns a placeholder for a name that a stand-in lacks. It can be imported and subclassed, and throws when used. */
export function missing(name, from) {
  const met = () => notice(`package export ${name.split(".")[0]}`, from);
  const refuse = () => {
    met();
    throw new Error(`agentemu: ${name} of ${from} is not emulated; install that package beside the file to use it`);
  };
  return new Proxy(function () {}, {
    apply: refuse,
    construct: refuse,
    get(target, key) {
      if (key === Symbol.toPrimitive) return refuse;
      if (key in target || typeof key === "symbol") return target[key];
      met();
      return missing(`${name}.${key}`, from);
    },
  });
}
