// Stands in for pi's own packages where they are not installed: the helpers that need neither a model nor a terminal.
import { randomUUID } from "node:crypto";

import { inert } from "./terminal.mjs";

export { Type } from "./typebox.mjs";

export const home = { path: "" };
export const VERSION = "1.10.0";
export const CONFIG_DIR_NAME = ".pi";
export const DEFAULT_MAX_LINES = 2000;
export const DEFAULT_MAX_BYTES = 50 * 1024;
export const [CustomEditor, DynamicBorder, BorderedLoader, getMarkdownTheme, getSettingsListTheme] =
  Array(5).fill(inert);

export const getAgentDir = () => home.path;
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

export function formatSize(bytes) {
  if (bytes < 1024) return `${bytes}B`;
  return bytes < 1 << 20 ? `${(bytes / 1024).toFixed(1)}KB` : `${(bytes / (1 << 20)).toFixed(1)}MB`;
}

const truncating =
  (order) =>
  (text, { maxLines = DEFAULT_MAX_LINES, maxBytes = DEFAULT_MAX_BYTES } = {}) => {
    const lines = text ? text.replace(/\n$/, "").split("\n") : [];
    const totalBytes = Buffer.byteLength(text);
    const truncated = lines.length > maxLines || totalBytes > maxBytes;
    let room = maxBytes + 1;
    const kept = order(
      order(lines)
        .slice(0, maxLines)
        .filter((line) => (room -= Buffer.byteLength(line) + 1) >= 0),
    );
    const content = truncated ? kept.join("\n") : text;
    const truncatedBy = truncated ? (room < 0 ? "bytes" : "lines") : null;
    const sizes = {
      totalLines: lines.length,
      totalBytes,
      outputLines: kept.length,
      outputBytes: Buffer.byteLength(content),
    };
    return { content, truncated, truncatedBy, ...sizes, maxLines, maxBytes };
  };
export const truncateHead = truncating((lines) => lines);
export const truncateTail = truncating((lines) => lines.toReversed());
