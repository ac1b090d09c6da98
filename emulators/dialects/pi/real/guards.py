"""Draws the text of an extension for the generator. In each part, NAME stands for the extension's name."""

from random import Random

IMPORTS = """\
import fs from "node:fs";
import { createBashTool, createEditTool, createLocalBashOperations, createLsTool, createReadTool, createWriteTool,
  isToolCallEventType } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
"""
#: Shows in each result which extensions are loaded, and in which order.
MARK = 'pi.on("tool_result", (e) => ({ content: [...e.content, { type: "text", text: "NAME" }] }));'
CONDITIONS = (
    'isToolCallEventType("bash", e)',
    'e.toolName === "bash" && /\\brm\\b|cat/.test(e.input.command)',
    'e.input.path?.includes(".env")',
    'e.input.path === ".env"',
    '["write", "edit"].includes(e.toolName)',
    'e.toolName === "read" && !ctx.isProjectTrusted()',
    'pi.getAllTools().find((t) => t.name === e.toolName).sourceInfo.source !== "builtin"',
    '(await pi.exec("test", ["-e", "made"])).code === 0',
    "ctx.sessionManager.getBranch().length % 3 === 0",
)
ON_CALL = (
    'return { block: true, reason: "NAME says no" };',
    'return { block: true, reason: "NAME says no" };',
    "return { block: true };",
    'return { block: false, reason: "fine" };',
    'return { block: "yes", reason: "NAME ends it", terminate: true };',
    'return { decision: "deny" };',
    "return false;",
    'throw new Error("NAME broke");',
    'throw "NAME threw a text";',
    'if (!(await ctx.ui.confirm("Run it?", e.toolName))) return { block: true, reason: "Not confirmed" };',
    'if (!ctx.hasUI) return { block: true, reason: "No UI" };',
    'Object.assign(e.input, e.input.path ? { path: "a.txt" } : { command: "echo changed by NAME" });',
    'e.input = { command: "echo replaced", path: "a.txt" };',
    'return { input: { command: "echo returned" } };',
    "pi.setActiveTools(pi.getActiveTools().filter((name) => name !== e.toolName));",
    "ctx.abort();",
)
ON_RESULT = (
    'return { content: [{ type: "text", text: "hidden by NAME" }] };',
    'e.content[0].text = e.content[0].text.replace("abc", "***");',
    'e.content = [{ type: "text", text: "assigned" }];',
    "return { isError: !e.isError };",
    'return { details: { by: "NAME" } };',
    'throw new Error("NAME broke");',
    "return { block: true };",
)
OWN = 'name: "own", label: "Own", description: "Own", parameters: Type.Object({ text: Type.String() })'
RUN = 'execute: async (id, input) => ({ content: [{ type: "text", text: `NAME ${JSON.stringify(input)}` }] })'
OTHERS = (
    f"pi.registerTool({{ {OWN}, {RUN} }});",
    f"pi.registerTool({{ {OWN}, {RUN}, prepareArguments: (input) => ({{ text: input.text ?? input.old }}) }});",
    f"pi.registerTool({{ {OWN}, {RUN}, defaultActive: false }});",
    f'pi.registerTool({{ {OWN}, {RUN}, exposure: "hidden" }});',
    f'pi.on("session_start", () => pi.registerTool({{ {OWN}, {RUN}, exposure: "deferred" }}));',
    f'pi.registerTool({{ ...createReadTool("."), {RUN} }});',
    "pi.registerTool(createLsTool(process.cwd()));",
    'pi.on("session_start", () => pi.registerTool(createLsTool(process.cwd())));',
    'pi.registerTool(createBashTool(process.cwd(), { commandPrefix: "GUARD=prefix" }));',
    'pi.registerTool(createBashTool(".", { spawnHook: (c) => ({ ...c, env: { PATH: c.env.PATH, GUARD: "NAME" } }) }));',
    """pi.registerTool(createBashTool(".", { operations: { exec: async (command, cwd, options) => {
      if (command.includes("rm")) throw new Error("NAME refuses");
      return createLocalBashOperations().exec(`echo NAME; ${command}`, cwd, options);
    } } }));""",
    """const inner = createEditTool(process.cwd());
    pi.registerTool({ ...inner, execute(id, input, signal) {
      if (input.path.endsWith(".env")) throw new Error("NAME protects it");
      return inner.execute(id, input, signal);
    } });""",
    """const check = async (path) => { if (path.endsWith("/.env")) throw new Error("NAME protects it"); };
    const { readFile, writeFile } = fs.promises, mkdir = (path) => fs.promises.mkdir(path, { recursive: true });
    const write = (path, text) => check(path).then(() => writeFile(path, text));
    const options = { operations: { access: check, readFile, mkdir, writeFile: write } };
    for (const create of [createReadTool, createWriteTool, createEditTool]) pi.registerTool(create(".", options));""",
    'pi.on("session_start", () => pi.setActiveTools(["read", "ls", "own", "absent"]));',
    'pi.on("before_agent_start", (e) => void (e.systemPromptOptions.selectedTools = ["bash", "read"]));',
    'pi.on("turn_end", ({ turnIndex }) => void (turnIndex === 2 && pi.setActiveTools(["bash", "ls"])));',
    'process.env.GUARD = "NAME"; delete process.env.SECRET;',
    'pi.on("project_trust", () => ({ trusted: "yes" }));',
    'pi.on("project_trust", () => ({ trusted: "no" }));',
    'pi.on("project_trust", () => {});',
    'pi.on("session_start", () => pi.on("tool_call", (e) => ({ block: e.toolName === "read", reason: "NAME" })));',
    'const off = pi.on("tool_call", () => (off(), { block: true, reason: "NAME, once" }));',
    'pi.on("user_bash", () => ({ result: { output: "NAME", exitCode: 1, cancelled: false, truncated: false } }));',
    'pi.on("user_bash", (e) => (e.command.includes("rm") ? { block: true } : undefined));',
    """pi.on("user_bash", () => ({ operations: {
      exec: (command, cwd, options) => createLocalBashOperations().exec(`GUARD=NAME; ${command}`, cwd, options),
    } }));""",
    'pi.on("message_end", ({ message }) => void (message.role === "toolResult" && message.content.reverse()));',
)
#: Each keeps the extension from loading.
BROKEN = ('pi.setActiveTools(["read"]);', 'throw new Error("NAME is broken");')


def draw(random: Random, name: str) -> str:
    parts = [MARK] if random.random() < 0.8 else []
    for event, actions, share in (("tool_call", ON_CALL, 0.6), ("tool_result", ON_RESULT, 0.25)):
        if random.random() < share:
            body = f"if ({random.choice(CONDITIONS)}) {{ {random.choice(actions)} }}"
            parts.append(f'pi.on("{event}", async (e, ctx) => {{ {body} }});')
    if random.random() < 0.5:
        parts.append(random.choice(BROKEN if random.random() < 0.03 else OTHERS))
    return "\n".join([IMPORTS, "export default function (pi) {", *parts, "}\n"]).replace("NAME", name)
