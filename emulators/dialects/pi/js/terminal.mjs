// Stands in for pi-tui. Nothing is drawn in the modes that are emulated, so its components need only exist.

/** Can be called, built and subclassed, and every property of it is itself. */
export const inert = new Proxy(function () {}, {
  apply: () => inert,
  get(target, key) {
    if (key === Symbol.toPrimitive) return () => "";
    return key === "prototype" ? target.prototype : typeof key === "symbol" || key === "then" ? undefined : inert;
  },
});

export const [Box, Container, Editor, Input, Key, Markdown, SelectList, SettingsList, Spacer, Text] =
  Array(10).fill(inert);
export const visibleWidth = (text) => text.replace(/\x1b\[[0-9;]*m/g, "").length;
export const truncateToWidth = (text, width) => text.slice(0, width);
