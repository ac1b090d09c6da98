// Module hooks. They only ever return what `next` returns, so they serve both of Node's ways to register them.
import fs from "node:fs";
import module from "node:module";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const SUFFIXES = ["", ".ts", ".js", ".mjs", ".cjs", ".json", "/index.js", "/index.mjs", "/index.cjs", "/index.ts"];
const NAMED_IMPORT = /\bimport\s*\{([^}]*)\}\s*from\s*["']([^"']+)["'];?/g;
/** Other ways to bind a module: to a name, or to some of its exports. */
const BINDING =
  /(?:\*\s*as\s+(\w+)\s+from|(?:(\w+)|\{([^{}]*)\})\s*=\s*(?:await\s+import|require)\()\s*["']([^"']+)["']/g;
const MODULE_SYNTAX = /^\s*(import\s*[\w{*"']|export\s*[{*]|export\s+\w)/m;
/** What CommonJS has and an ES module lacks. The real loaders give both to every file. */
const COMMONJS = {
  require: "$module.createRequire(import.meta.url)",
  __filename: "$url.fileURLToPath(import.meta.url)",
  __dirname: "$url.fileURLToPath(new URL('.', import.meta.url)).slice(0, -1)",
};
/** The `require` that Node gives to a source from a hook does not go through the hooks itself. */
const OWN_REQUIRE = 'require = require("node:module").createRequire(__filename); ';

let packages = {};

export function initialize(standIns) {
  packages = standIns;
}

export function resolve(specifier, context, next) {
  const parent = context.parentURL?.startsWith("file:") ? fileURLToPath(context.parentURL) : undefined;
  if (!parent) return next(specifier, context);
  const { search, searchParams } = new URL(context.parentURL);
  const own = !inPackage(parent) || isTyped(parent) || searchParams.has("load");
  if (specifier.startsWith(".") && own) {
    const found = fileAt(path.resolve(path.dirname(parent), specifier));
    const apart = found && isTyped(found) && searchParams.has("apart");
    if (found) return { url: pathToFileURL(found).href + (apart ? search : ""), shortCircuit: true };
  }
  const name = specifier.match(/^(@[^/]+\/)?[^/]+/)?.[0];
  const view = own && !searchParams.has("view") && packages[`${specifier} installed`];
  if (view && isInstalled(name, path.dirname(parent), view.needs)) {
    return { url: `${pathToFileURL(parent)}?${new URLSearchParams({ view: specifier })}`, shortCircuit: true };
  }
  if (!Object.hasOwn(packages, name) || isInstalled(name, path.dirname(parent))) return next(specifier, context);
  const url = new URL(packages[name]);
  url.search = new URLSearchParams({ package: specifier, names: importedNames(parent, specifier) });
  return { url: url.href, shortCircuit: true };
}

export function load(url, context, next) {
  if (!url.startsWith("file:")) return next(url, context);
  const file = fileURLToPath(url);
  const given = (format, source) => ({ format, source, shortCircuit: true });
  if (new URL(url).searchParams.has("package")) return given("module", standIn(new URL(url)));
  const view = new URL(url).searchParams.get("view");
  if (view) return given("module", packages[`${view} installed`].source);
  const typed = isTyped(file);
  const loaded = new URL(url).searchParams.has("load");
  if (!typed && ((inPackage(file) && !loaded) || !/\.(m?js|json)$/.test(file))) return next(url, context);
  const text = fs.readFileSync(file, "utf8").replace(/^\uFEFF?(#!.*)?/, "");
  if (file.endsWith(".json")) {
    const plain = !context.importAttributes?.type && [...context.conditions].includes("import");
    return plain ? given("module", `export default ${text}`) : next(url, context);
  }
  const source = typed ? withoutTypes(text, file) : text;
  if (MODULE_SYNTAX.test(source) || /\.m.s$/.test(file)) return given("module", prelude(source) + source);
  return given(
    "commonjs",
    source.replace(/^(\s*["']use strict["'];)?/, (strict) => strict + OWN_REQUIRE),
  );
}

/** The file that a path stands for, which may lack its suffix or be a folder. */
export function fileAt(given) {
  const found = [...SUFFIXES.map((suffix) => given + suffix), given.replace(/js$/, "ts")].find(isFile);
  const manifest = path.join(given, "package.json");
  const main = !found && isFile(manifest) && JSON.parse(fs.readFileSync(manifest, "utf8")).main;
  return main && path.resolve(given, main) !== given ? fileAt(path.resolve(given, main)) : found;
}

const isTyped = (file) => /\.[cm]?ts$/.test(file);
const inPackage = (file) => file.includes("/node_modules/");
const isFile = (file) => fs.existsSync(file) && fs.statSync(file).isFile();

function isInstalled(name, folder, file = "package.json") {
  const root = path.join(folder, "node_modules", name);
  if (isFile(path.join(root, "package.json"))) return isFile(path.join(root, file));
  return folder !== path.dirname(folder) && isInstalled(name, path.dirname(folder), file);
}

const clauses = (list) =>
  list
    .replace(/\/\/.*|\/\*[^]*?\*\//g, "")
    .split(",")
    .map((clause) => clause.trim().split(/\s+/));

function importedNames(file, specifier) {
  const text = isFile(file) ? fs.readFileSync(file, "utf8") : "";
  const lists = [...text.matchAll(NAMED_IMPORT)].filter((found) => found[2] === specifier);
  const names = lists.flatMap((found) => clauses(found[1]).map(([name]) => name));
  for (const [, namespace, variable, list, from] of text.matchAll(BINDING)) {
    const members = new RegExp(list ? "(?<=^|,)\\s*(\\w+)" : `\\b${namespace ?? variable}\\??\\.(\\w+)`, "g");
    if (from === specifier) names.push(...[...(list ?? text).matchAll(members)].map((found) => found[1]));
  }
  return [...new Set(names)].filter((name) => name && !["type", "default", "then"].includes(name));
}

/** A module with the stand-in's exports and every other name that the importer asks for. */
function standIn(url) {
  const [from, names] = [url.searchParams.get("package"), url.searchParams.get("names")];
  const quote = JSON.stringify;
  const own = quote(url.href.split("?")[0]);
  const named = (name) =>
    `const $_${name} = $own.${name} ?? $missing(${quote(name)}, ${quote(from)}); export { $_${name} as ${name} };`;
  return [
    `import * as $own from ${own}; export * from ${own}; export default $own.default ?? $own;`,
    `import { missing as $missing } from ${quote(new URL("./modules.mjs", import.meta.url).href)};`,
    ...names.split(",").filter(Boolean).map(named),
  ].join("\n");
}

function withoutTypes(text, file) {
  if (!module.stripTypeScriptTypes) {
    throw new Error(`agentemu: TypeScript needs Node.js 22.13 or later, and this is ${process.version}: ${file}`);
  }
  let source;
  try {
    source = module.stripTypeScriptTypes(text);
  } catch (error) {
    if (error.code !== "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX") throw error;
    source = module.stripTypeScriptTypes(text, { mode: "transform" }); // enums and parameter properties
  }
  source = source.replace(
    /\bimport\s+(\w+)\s*,(\s*\{[^}]*\}\s*from\s*("[^"]+"|'[^']+'))/g,
    "import $1 from $3; import$2",
  );
  // Node keeps an import that lacks the word `type`, where a compiler drops one that only types use.
  const code = source.replace(NAMED_IMPORT, "").replace(/^\s*(\/\/|\/?\*).*/gm, "");
  const words = new Set(code.match(/[\w$]+/g));
  return source.replace(NAMED_IMPORT, (statement, list, from) => {
    const used = clauses(list).filter((clause) => words.has(clause.at(-1)));
    const kept = used.length ? `import {${used.map((clause) => clause.join(" "))}} from "${from}";` : "";
    return kept + statement.replace(/[^\n]/g, "");
  });
}

function prelude(source) {
  const needed = (name) =>
    new RegExp(`(?<![.\\w])${name}\\b`).test(source) && !new RegExp(`(const|let|var|function) ${name}\\b`).test(source);
  const definitions = Object.keys(COMMONJS)
    .filter(needed)
    .map((name) => `const ${name} = ${COMMONJS[name]}; `)
    .join("");
  return definitions && `import $module from "node:module"; import $url from "node:url"; ${definitions}`;
}
