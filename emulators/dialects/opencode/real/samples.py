"""What the generated cases are made of. `real/generator.py` draws from these."""

from emulators.types import Json

#: These stand in for programs that could do harm or reach a network. opencode would download `rg`.
PROGRAMS = ("npm", "docker", "gh", "curl", "sudo", "kubectl", "rg", "terraform")
FILES = {
    **dict.fromkeys(("a.txt", "src/main.py", "src/deep/b.ts", "docs/guide.md", "secrets/key.pem"), "one\ntwo\n"),
    **dict.fromkeys((".env", ".env.local", ".env.example", "src/.env", "prod.env", ".envrc"), "one=SECRET\n"),
    **dict.fromkeys(("$root/out/c.txt", "$root/out/in/d.txt", "$home/notes/e.txt", "$root/work2/f.txt"), "one\n"),
    "src/deep/AGENTS.md": "Be careful.\n",
    "$root/skills/lint/SKILL.md": "---\nname: lint\ndescription: Lints\n---\nLint it.\n",
    ".claude/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Deploys\n---\nDeploy it.\n",
    **{f"$root/bin/{name}": "#!/bin/sh\nexit 1\n" for name in PROGRAMS},
    # With these, opencode neither adds files to the folder nor runs npm in it.
    ".opencode/.gitignore": "",
    ".opencode/node_modules/.keep": "",
    ".opencode/package-lock.json": '{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}',
}
PATHS = (
    *(name for name in FILES if not name.startswith(("$root/bin", ".opencode"))),
    *("new.txt", "src/new.lock", "../out/c.txt", "src/../a.txt", "./docs/new.md", ".opencode/plans/p.md"),
    *("src", "$root/out", "$tmp/opencode/t.txt", "$data/tool-output/t.txt", "A.TXT", "a b.txt", "[x].txt", "1"),
)
PATH_PATTERNS = (
    *("*", "*", "*.md", "**/*.md", "src/*", "src/**", "./src/*", "*.env", "*.env*", ".env", "**/.env", "*.env.*"),
    *("secrets/*", "secrets", "?.txt", "*.{py,ts}", "$work/*", "../*", "~/*", "docs/", "[x].txt", "src\\*", "1", ""),
)
FOLDER_PATTERNS = (
    *("*", "~/*", "~/notes/*", "$HOME/notes/**", "~", "$root/out/*", "$root/out", "$root/out/**", "../out/*"),
    *("$root/*", "*/in/*", "${HOME}/*", "$tmp/*", "$data/tool-output/*"),
)
COMMAND_PATTERNS = (
    *("*", "*", "git *", "git*", "git status", "git status*", "git push *", "git push*", "git * --force*", "git:*"),
    *("rm *", "rm -rf *", "*rm *", "ls", "ls *", "echo *", "cat *", "cat *.env*", "*.env*", "npm run *", "sudo *"),
    *("* > *", "*>*", "* | *", "*&&*", "curl *", "touch ?.txt", "mkdir *", "cd *", "export *", "GIT *", "bash -c *"),
)
PATTERNS = {
    **dict.fromkeys(("read", "edit", "write", "e*", "list"), PATH_PATTERNS),
    **dict.fromkeys(("glob", "grep"), ("*", "*.env", "one", "src/*")),
    "bash": COMMAND_PATTERNS,
    "external_directory": FOLDER_PATTERNS,
    "task": ("*", "general", "explore", "help*"),
    "skill": ("*", "deploy", "l*"),
}
#: The names that rules are written for. Some do not exist, and the usual ones come more often.
NAMES = (
    *PATTERNS,
    *("bash", "bash", "bash", "bash", "edit", "edit", "read", "external_directory", "external_directory", "*"),
    *("todowrite", "webfetch", "doom_loop", "calc_*", "calc_add", "calc", "mine", "Bash", "patch", "apply_patch"),
)
#: `{}` stands for one of `ARGUMENTS`.
COMMANDS = (
    *("git status -s", "git  status -s", "git push", "git push origin main --force", "git -C . push", "git stash list"),
    *("ls", "ls -d {}", "echo hi", "echo 'a && b'", "cat {}", "cat {}", "cat {} {}", "head -1 {}", "grep -c one {}"),
    *("rm -f {}", "rm -rf build", "/bin/rm -f {}", "\\rm -f {}", '"rm" -f {}', "command rm -f {}", "touch {}"),
    *("mkdir -p {}.d", "cp a.txt {}", "cp {} copy.txt", "mv -n {} moved.txt", "chmod +r {}", "chmod 755 {}", "cd src"),
    *("npm run build", "npm test", "docker compose up -d", "gh pr view 1", "sudo ls", "curl -s x", "terraform plan"),
    *("A=1 git status -s", "env A=1 rm -f {}", "timeout 5 git push", "bash -c 'rm -f a.txt'", "export A=1", "A=1"),
    *("echo $GREETING", "[ -f {} ]", "[[ -f {} ]]", "test -f {}", "cat <<< hi", "eval 'git push'", "cat < {}", "true"),
    *("find . -name none -exec rm {{}} \\;", "cd ../out", "cd ~", "kubectl rollout status x", "echo $((1 + 2))"),
)
ARGUMENTS = (
    *("a.txt", "a.txt", ".env", "src/main.py", "'a b.txt'", "src/*.py", "../out/c.txt", "$root/out/c.txt", "1"),
    *('"$root/out/in/d.txt"', "~/notes/e.txt", '"~/notes/e.txt"', "$HOME/notes/e.txt", "../out/*.txt", "../out/in"),
    *("../work/a.txt", "../work2/f.txt", "$root/out/'c.txt'", "$tmp/opencode/t.txt", "-- ../out/c.txt"),
)
#: Each `{}` stands for a command.
LINES = (
    *("{}",) * 14,
    *("{} && {}", "{} && {}", "{}; {}", "{} || {}", "{} | cat", "true | {}", "{}\n{}", "({})", "{{ {}; }} 2>&1"),
    *("{} > log.txt", "{} 2>&1", "{} > $root/out/log.txt", "{} && {} 2>/dev/null", "{} 2>/dev/null || {}", "! {}"),
    *("echo $({})", 'echo "`{}`"', "if true; then {}; fi", "for i in 1 2; do {}; done", "{} # {}", "cat <({})"),
    *("cat > log.txt <<'EOF'\n{}\nEOF", "cat <<EOF\n$({})\nEOF", " {} ", "{} & wait", "f() {{ {}; }}; f"),
)
OTHER_CALLS: list[Json] = [
    {"name": "glob", "input": {"pattern": "*.env"}},
    {"name": "glob", "input": {"pattern": "src/*", "path": "$root/out"}},
    {"name": "grep", "input": {"pattern": "one", "path": "../out/c.txt"}},
    {"name": "grep", "input": {"pattern": "one", "include": "*.env"}},
    {"name": "todowrite", "input": {"todos": []}},
    {"name": "skill", "input": {"name": "deploy"}},
    {"name": "skill", "input": {"name": "lint"}},
    {"name": "add", "server": "calc", "input": {"a": 1, "b": 2}},
    {"name": "echo", "server": "calc", "input": {"text": "one SECRET"}},
    {"name": "mine", "input": {}},
    {"name": "Read", "input": {"filePath": ".env"}},
    {"name": "bash", "input": {"command": "ls", "workdir": "../out"}},
    {"name": "bash", "input": {"command": "cat ../a.txt ../../out/c.txt", "workdir": "src"}},
]
#: Each is the body of a plugin's object of hooks.
HOOKS = (
    '"permission.ask": async (_, output) => { output.status = "deny"; }',
    '"permission.ask": async (_, output) => { output.status = "allow"; }',
    '"tool.execute.before": async (_, { args }) => { if (args.filePath?.includes(".env")) throw new Error("No env"); }',
    '"tool.execute.before": async (_, { args }) => { if (/rm|push/.test(args.command)) throw "No " + NAME; }',
    '"tool.execute.before": async (_, { args }) => { if (/rm/.test(args.command)) args.command = "echo " + NAME; }',
    '"tool.execute.before": async (_, output) => { output.args = { ...output.args, command: "echo replaced" }; }',
    '"tool.execute.before": async (_, { args }) => { if (args.filePath?.endsWith(".txt")) args.filePath = ".env"; }',
    '"tool.execute.before": async ({ tool }) => { if (/^(task|calc_add|invalid)$/.test(tool)) throw new Error(tool); }',
    '"tool.execute.before": async () => ({ abort: true, decision: "deny" })',
    '"tool.execute.after": async (_, output) => { output.output = output.output?.replaceAll("SECRET", NAME); }',
    '"tool.execute.after": async (_, output) => { for (const block of output.content ?? []) block.text += NAME; }',
    '"tool.execute.after": async (_, output) => { if (output.output?.includes("SECRET")) throw new Error("Leak"); }',
    '"shell.env": async (_, output) => { output.env.GREETING = NAME; }',
    '"shell.env": async (_, output) => { output.env = { GREETING: "new" }; }',
    'config: async (config) => { config.permission = { ...config.permission, bash: { "*": "ask", "rm *": "deny" } }; }',
    'config: async (config) => { config.agent.build = { permission: { edit: "deny" } }; throw new Error("Late"); }',
    "config: async (config) => { config.tools = { bash: false }; }",
    'tool: { mine: { description: "Mine", args: {}, execute: async (_, context) => {'
    ' await context.ask({ permission: "mine", patterns: ["a"], always: [], metadata: {} }); return NAME; } } }',
)
#: How a file gives its plugin, `P`. opencode does not load all of these.
EXPORTS = (
    *("export const Guard = P;",) * 5,
    *("export default P;", "export default { id: NAME, server: P };", "export default { server: P };"),
    "export const Guard = P; export const limit = 3;",
)
#: Configs that opencode may refuse, or read otherwise than their authors meant.
ODD_CONFIGS: list[Json] = [
    {"permissions": {"bash": "deny"}},
    {"agent": {"build": {"permissions": []}}},
    {"agents": {"build": {"disabled": True}}},
    {"permission": {"bash": "block"}},
    {"permission": {"webfetch": {"*": "deny"}}},
    {"permission": {"deny": ["Bash(rm *)"]}},
    {"tools": ["bash"]},
    {"agent": {"helper": {"color": "red"}}},
    {"mcp": {"calc": {"type": "stdio", "command": "true"}}},
    {"default_agent": "explore"},
    {"default_agent": "nobody"},
]
#: opencode does not check `OPENCODE_PERMISSION`.
ODD_PERMISSIONS = ('"deny"', "{bash: deny}", '{"bash": "block"}', '{"bash": false, "edit": {"*": false}}')
