// Stands in for pi's own packages where they are not installed: the helpers that need neither a model nor a terminal.
import { randomUUID } from "node:crypto";

import { inert } from "./terminal.mjs";

export { Type } from "./typebox.mjs";

/** extensions.mjs puts the host's `query` here. */
export const host = {};
export const VERSION = "1.10.0";
export const CONFIG_DIR_NAME = ".pi";
export const DEFAULT_MAX_LINES = 2000;
export const DEFAULT_MAX_BYTES = 50 * 1024;
export const [CustomEditor, DynamicBorder, BorderedLoader, getMarkdownTheme, getSettingsListTheme] =
  Array(5).fill(inert);

export const getAgentDir = () => host.query("agent_dir");
export const defineTool = (tool) => tool;
export const uuidv7 = () => randomUUID().replace(/^(.{14})./, "$17");
export const isToolCallEventType = (name, event) => event.toolName === name;
export const withFileMutationQueue = (path, change) => change(); // the emulator makes one call at a time
export const StringEnum = (values, { description, default: usual } = {}) => ({
  type: "string",
  enum: values,
  description,
  default: usual,
});

const resultOf = (name) => (event) => event.toolName === name;
export const isBashToolResult = resultOf("bash");
export const isReadToolResult = resultOf("read");
export const isEditToolResult = resultOf("edit");
export const isWriteToolResult = resultOf("write");

const truncate = (text, from_end, { maxLines, maxBytes } = {}) =>
  host.query("truncate", { text, from_end, max_lines: finite(maxLines), max_bytes: finite(maxBytes) });
const finite = (limit) => limit && Math.min(limit, Number.MAX_SAFE_INTEGER);
export const truncateHead = (text, limits) => truncate(text, false, limits);
export const truncateTail = (text, limits) => truncate(text, true, limits);
export const formatSize = (count) => host.query("format_size", { count });
