// pi's messages as a model is sent them.

const RESULT_CHARACTERS = 2000;
/** What comes before and after each kind of summary. */
const AROUND = {
  compactionSummary: ["The conversation history before this point was compacted into the following summary:", "\n"],
  branchSummary: ["The following is a summary of a branch that this conversation came back from:", ""],
};
const blocks = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const only = (type, content) => blocks(content).filter((block) => block.type === type);
const textOf = (content, separator) =>
  only("text", content)
    .map(({ text }) => text)
    .join(separator);

function commandText({ command, output, cancelled, exitCode }) {
  const ending = cancelled ? "(command cancelled)" : exitCode ? `Command exited with code ${exitCode}` : "";
  return `Ran \`${command}\`\n${output ? `\`\`\`\n${output}\n\`\`\`` : "(no output)"}${ending && `\n\n${ending}`}`;
}

export const convertToLlm = (messages) =>
  messages.flatMap((message) => {
    const { role, timestamp } = message;
    const asUser = (content) => ({ role: "user", content: blocks(content), timestamp });
    if (role === "bashExecution") return message.excludeFromContext ? [] : asUser(commandText(message));
    if (role === "custom") return asUser(message.content);
    if (AROUND[role]) return asUser(`${AROUND[role][0]}\n\n<summary>\n${message.summary}${AROUND[role][1]}</summary>`);
    return ["system", "user", "assistant", "toolResult"].includes(role) ? message : [];
  });

function lines({ role, content }) {
  if (role === "assistant") {
    const given = (call) => Object.entries(call.arguments).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
    const calls = only("toolCall", content).map((call) => `${call.name}(${given(call).join(", ")})`);
    return [
      only("text", content).length && `[Assistant]: ${textOf(content, "\n")}`,
      calls.length && `[Assistant tool calls]: ${calls.join("; ")}`,
    ];
  }
  const text = textOf(content, "");
  if (role !== "toolResult") return role === "user" && text && `[User]: ${text}`;
  const cut = text.length - RESULT_CHARACTERS;
  const note = cut > 0 ? `\n\n[... ${cut} more characters truncated]` : "";
  return text && `[Tool result]: ${text.slice(0, RESULT_CHARACTERS)}${note}`;
}

export const serializeConversation = (messages) => messages.flatMap(lines).filter(Boolean).join("\n\n");

function apiBlock(block) {
  if (block.type === "toolCall") return { type: "tool_use", id: block.id, name: block.name, input: block.arguments };
  if (block.type === "thinking") return { type: "thinking", thinking: block.thinking, signature: block.thinkingSignature };
  if (block.type !== "image") return block;
  return { type: "image", source: { type: "base64", media_type: block.mimeType, data: block.data } };
}

/** The `messages` of a request to the Messages API. */
export function apiMessages(messages) {
  const sent = [];
  for (const { role, content, toolCallId, isError } of convertToLlm(messages)) {
    if (role === "toolResult") {
      const result = { type: "tool_result", tool_use_id: toolCallId, content: textOf(content, "\n"), is_error: isError };
      if (sent.at(-1)?.content[0]?.type !== "tool_result") sent.push({ role: "user", content: [] });
      sent.at(-1).content.push(result);
    } else if (role !== "system") {
      sent.push({ role, content: blocks(content).map(apiBlock) });
    }
  }
  return sent;
}
