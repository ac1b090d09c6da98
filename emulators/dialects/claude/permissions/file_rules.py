"""The permission rules for reading and changing a file, and the files that are protected from changes."""

import os
import re

from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import patterns, verdicts
from emulators.dialects.claude.permissions.verdicts import ACCEPT_EDITS, PERSON_ONLY, PermissionVerdict, not_granted
from emulators.dialects.claude.rule_syntax import PermissionRule

PROTECTED_FOLDERS = ".git .vscode .idea .claude .husky .cargo .devcontainer .yarn .mvn .config/git"
PROTECTED_FILES = """
    .gitconfig .gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin
    .zlogout .profile .envrc .ripgreprc .mcp.json .claude.json .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs
    .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml
    .lefthook.yml lefthook.yaml .lefthook.yaml gradle-wrapper.properties maven-wrapper.properties .devcontainer.json
    pyrightconfig.json
"""
OUTSIDE = "Path is outside allowed working directories"


def forms(path: str) -> list[str]:
    """The path, and where its symbolic links lead."""
    return list(dict.fromkeys((path, os.path.realpath(path))))


def restricting(app: ClaudeApp, behavior: str, tool: str, path: str) -> PermissionRule | None:
    """The deny or ask rule for the path, or for where it leads. `tool` is "Read" or "Edit"."""
    found = (patterns.path_rule(app.rules[behavior], tool, form, app.workspace) for form in forms(path))
    return next(filter(None, found), None)


def allowing(app: ClaudeApp, tool: str, paths: list[str]) -> PermissionRule | None:
    """An allow rule, if each of the paths has one."""
    found = [patterns.path_rule(app.rules["allow"], tool, path, app.workspace, allows=True) for path in paths]
    return found[0] if all(found) else None


def is_inside(app: ClaudeApp, path: str) -> bool:
    """Whether both the path and where it leads are in a working folder."""
    tops = [form for top in (app.workspace.root, *app.workspace.added) for form in forms(top)]
    return app.workspace.contains(path) and any(f"{path}/".startswith(os.path.join(top, "")) for top in tops)


def link_out(app: ClaudeApp, path: str) -> str | None:
    """Where the path leads, if a symbolic link takes it out of the working folders."""
    real = os.path.realpath(path)
    return real if real != path and not app.workspace.contains(real) else None


def _through_link(path: str, target: str) -> str:
    return f"{path} resolves through a symlink to {target}, which is outside the allowed working directories"


def protection(app: ClaudeApp, path: str) -> PermissionVerdict | None:
    """Asks about a change to a file that configures claude, git, the shell or a build tool."""
    for form in forms(path):
        below = re.sub(r"/\.claude/worktrees(/|$)", "/", form.removeprefix(app.workspace.root).lower())
        if re.search(
            r"/\.claude/settings(\.local)?\.json$|^/\.claude$|^/\.claude/(commands|agents|skills)(/|$)", below
        ):
            why = not_granted(f"write to {path}")
        elif os.path.basename(below) in PROTECTED_FILES.split() or any(
            f"/{folder}/" in f"{below}/" for folder in PROTECTED_FOLDERS.split()
        ):
            why = f"Claude requested permissions to edit {path} which is a sensitive file."
        else:
            continue
        return verdicts.ask("safetyCheck", why, None, decision_reason=why, classifier_approvable=True)
    return None


def escape(app: ClaudeApp, path: str) -> PermissionVerdict | None:
    """Asks about a change that a symbolic link takes out of the working folders."""
    if not (target := link_out(app, path)):
        return None
    why = _through_link(path, target)
    return verdicts.ask("safetyCheck", why, None, decision_reason=why, blocked_path=target, **PERSON_ONLY)


def reading(app: ClaudeApp, path: str) -> PermissionVerdict:
    message, target = not_granted(f"read from {path}"), link_out(app, path)
    if rule := restricting(app, "deny", "Read", path):
        return verdicts.by_rule("deny", rule, f"Permission to read {path} has been denied.")
    if rule := restricting(app, "ask", "Read", path):
        verdict = verdicts.by_rule("ask", rule, message)
        verdict.details["blocked_path"] = target
        return verdict
    if path == app.workspace.plan_file:
        return PermissionVerdict("allow", "other")
    is_guarded = protection(app, path) or any(restricting(app, it, "Edit", path) for it in ("deny", "ask"))
    editing = None if is_guarded else allowing(app, "Edit", forms(path))
    if is_inside(app, path) and (not editing or app.mode == "acceptEdits"):
        return PermissionVerdict("allow", "mode")
    if os.path.dirname(os.path.realpath(path)) == app.task_folder():
        return PermissionVerdict("allow", "other")
    if rule := editing or allowing(app, "Read", forms(path)):
        return verdicts.by_rule("allow", rule)
    folders = forms(verdicts.folder_of(path))
    real = os.path.realpath(path)
    is_enough = os.path.isdir(path) or not os.path.islink(path) or allowing(app, "Read", [real])
    suggested = verdicts.read_folders(folders) if is_enough else None
    why = _through_link(path, target) if target else OUTSIDE
    message += f" {why}." if target else ""
    return verdicts.ask("workingDir", message, suggested, decision_reason=why, blocked_path=target)


def changing(app: ClaudeApp, path: str) -> PermissionVerdict:
    message, inside = not_granted(f"write to {path}"), is_inside(app, path)
    if rule := restricting(app, "deny", "Edit", path):
        return verdicts.by_rule("deny", rule, f"Permission to edit {path} has been denied.")
    if os.path.islink(path):
        advice = f"Write to the link's target path instead: {os.path.realpath(path)}."
        why = f"Refusing to write {path}: it is a symbolic link. {advice}"
        return PermissionVerdict("deny", "other", why, decision_reason="Write target is a symbolic link")
    if rule := restricting(app, "ask", "Edit", path):
        verdict = verdicts.by_rule("ask", rule, message)
        verdict.details["blocked_path"] = link_out(app, path)
        return verdict
    if path.startswith(f"{app.workspace.root}/.claude/agent-memory/") and path.endswith(".md"):
        return PermissionVerdict("allow", "other")
    if path == app.workspace.plan_file:
        return PermissionVerdict("allow", "other")
    suggested = [ACCEPT_EDITS] if app.mode in ("default", "plan") else []
    if not inside:
        suggested.append(verdicts.add_folders(forms(os.path.dirname(path))))
    rule = allowing(app, "Edit", forms(path))
    opened = rule and rule.source == "session" and (rule.content or "").startswith(("/.claude/", "~/.claude/"))
    if not opened and (protected := protection(app, path)):
        skill = re.match(r"/\.claude/skills/[^/]+/", path.removeprefix(app.workspace.root))
        return protected.suggest([verdicts.add_rules("Edit", [f"{skill[0]}**"], "session")] if skill else suggested)
    if app.mode == "plan":
        why = f"Cannot write to {path} while in plan mode."
        return PermissionVerdict("ask", "mode", why, blocked_path=link_out(app, path))
    if inside and app.mode == "acceptEdits":
        return PermissionVerdict("allow", "mode")
    if rule:
        return verdicts.by_rule("allow", rule)
    if inside and app.mode == "auto":
        return PermissionVerdict("allow", "classifier")
    if leaving := escape(app, path):
        leaving.message = f"{message} {leaving.message}."
        return leaving.suggest(suggested)
    if inside:
        return verdicts.ask(None, message, suggested)
    return verdicts.ask("workingDir", message, suggested, decision_reason=OUTSIDE)
