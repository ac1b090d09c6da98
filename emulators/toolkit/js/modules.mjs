// Imports the user's files as leniently as the real CLIs' loaders do: TypeScript, ES modules named .js,
// paths without a suffix, and packages that the CLI supplies.
import module from "node:module";
import { pathToFileURL } from "node:url";

import * as hooks from "./resolver.mjs";

let loads = 0;

export function install(packages) {
  if (module.registerHooks) {
    hooks.initialize(packages);
    module.registerHooks({ resolve: hooks.resolve, load: hooks.load });
  } else {
    module.register?.("./resolver.mjs", import.meta.url, { data: packages }); // before Node 22.15
  }
}

/** The file's exports, evaluated anew. */
export function load(path) {
  return import(`${pathToFileURL(path)}?load=${loads++}`);
}

/** Returns a placeholder for a name that a stand-in lacks. It can be imported and subclassed, and throws when used. */
export function missing(name, from) {
  const refuse = () => {
    throw new Error(`agentemu: ${name} of ${from} is not emulated; install that package beside the file to use it`);
  };
  return new Proxy(function () {}, {
    apply: refuse,
    construct: refuse,
    get: (target, key) => (key in target || typeof key === "symbol" ? target[key] : missing(`${name}.${key}`, from)),
  });
}
