// Stands in for pi's own packages where they are not installed: the helpers that need neither a model nor a terminal.
import { randomUUID } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";

import { python } from "./python.mjs";
import { inert } from "./terminal.mjs";
import { factory } from "./tools.mjs";

export { convertToLlm, serializeConversation } from "./messages.mjs";
export { Type } from "./typebox.mjs";
export { createLocalBashOperations } from "./tools.mjs";

export const VERSION = "1.10.0";
export const CONFIG_DIR_NAME = ".pi";
export const DEFAULT_MAX_LINES = 2000;
export const DEFAULT_MAX_BYTES = 50 * 1024;
export const [CustomEditor, DynamicBorder, BorderedLoader] = Array(3).fill(inert);
export const [getMarkdownTheme, getSelectListTheme, getSettingsListTheme] = Array(3).fill(inert);

export const [createBashTool, createBashToolDefinition] = Array(2).fill(factory("bash"));
export const [createReadTool, createReadToolDefinition] = Array(2).fill(factory("read"));
export const [createEditTool, createEditToolDefinition] = Array(2).fill(factory("edit"));
export const [createWriteTool, createWriteToolDefinition] = Array(2).fill(factory("write"));
export const [createGrepTool, createGrepToolDefinition] = Array(2).fill(factory("grep"));
export const [createFindTool, createFindToolDefinition] = Array(2).fill(factory("find"));
export const [createLsTool, createLsToolDefinition] = Array(2).fill(factory("ls"));
const several = (names) => (cwd, options) => names.map((name) => factory(name)(cwd, options?.[name]));
export const createCodingTools = several(["read", "bash", "edit", "write"]);
export const createReadOnlyTools = several(["read", "grep", "find", "ls"]);

export const getAgentDir = () => python.query("agent_dir");
export const defineTool = (tool) => tool;
export const uuidv7 = () => randomUUID().replace(/^(.{14})./, "$17");
export const isToolCallEventType = (name, event) => event.toolName === name;
export const StringEnum = (values, { description, default: usual } = {}) => ({
  type: "string",
  enum: values,
  description,
  default: usual,
});

/** For each file, the end of its last change. */
const changes = new Map();
export function withFileMutationQueue(path, change) {
  const file = existsSync(path) ? realpathSync(path) : resolve(path);
  const done = (changes.get(file) ?? Promise.resolve()).then(() => change());
  changes.set(
    file,
    done.catch(() => {}),
  );
  return done;
}

const resultOf = (name) => (event) => event.toolName === name;
export const isBashToolResult = resultOf("bash");
export const isReadToolResult = resultOf("read");
export const isEditToolResult = resultOf("edit");
export const isWriteToolResult = resultOf("write");
export const isGrepToolResult = resultOf("grep");
export const isFindToolResult = resultOf("find");
export const isLsToolResult = resultOf("ls");
export const isPowerShellToolResult = resultOf("powershell");

export function parseFrontmatter(text) {
  const [frontmatter, body] = python.query("front_matter", { text });
  return { frontmatter, body };
}
export const stripFrontmatter = (text) => parseFrontmatter(text).body;

const truncate = (text, from_end, { maxLines, maxBytes } = {}) =>
  python.query("truncate", { text, from_end, max_lines: finite(maxLines), max_bytes: finite(maxBytes) });
const finite = (limit) => limit && Math.min(limit, Number.MAX_SAFE_INTEGER);
export const truncateHead = (text, limits) => truncate(text, false, limits);
export const truncateTail = (text, limits) => truncate(text, true, limits);
export const truncateLine = (text, most = 500) =>
  text.length > most
    ? { text: `${text.slice(0, most)}... [truncated]`, wasTruncated: true }
    : { text, wasTruncated: false };
export const formatSize = (count) => python.query("format_size", { count });
