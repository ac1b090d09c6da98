"""What the store has of a project beside its sessions: its description, and the saved answers of `/api`."""

from emulators import jsontext
from emulators.dialects.opencode.project import OpencodeContext, Project
from emulators.state import secrets
from emulators.types import Json


def projects(context: OpencodeContext) -> list[Json]:
    columns = "name, vcs, commands, sandboxes, time_created, time_updated, icon_url, icon_url_override, icon_color"
    found = []
    for id, worktree, *row in context.store.rows(f"SELECT id, worktree, {columns} FROM project"):
        name, vcs, commands, sandboxes, created, updated, *icon = row
        given = {"name": name, "vcs": vcs, "commands": commands and secrets.loads(commands)}
        given["icon"] = {key: value for key, value in zip(("url", "override", "color"), icon, strict=True) if value}
        project = {"id": id, "worktree": worktree, "time": {"created": created, "updated": updated}}
        project["sandboxes"] = jsontext.loads(secrets.unpack(sandboxes))
        found.append(project | {key: value for key, value in given.items() if value})
    return found


def described(project: Project) -> Json:
    """The project's own row, which is stored first if it is new."""
    project.save()
    return next(one for one in projects(project.context) if one["id"] == project.id)


def update_project(context: OpencodeContext, id: str, columns: Json) -> None:
    columns = columns | {"time_updated": context.ids.now()}
    context.store.rows(f"UPDATE project SET {' = ?, '.join(columns)} = ? WHERE id = ?", *columns.values(), id)


def saved_permissions(context: OpencodeContext, project: str) -> list[Json]:
    rows = context.store.rows("SELECT id, action, resource FROM permission WHERE project_id = ?", project)
    return [
        {"id": id, "projectID": project, "action": action, "resource": secrets.unpack(resource)}
        for id, action, resource in rows
    ]


def save_permission(context: OpencodeContext, id: str, project: str, action: str, resource: str) -> None:
    now = context.ids.now()
    row = id, project, action, secrets.pack(resource), now, now
    context.store.rows("INSERT OR IGNORE INTO permission VALUES (?,?,?,?,?,?)", *row)


def delete_permission(context: OpencodeContext, id: str) -> None:
    context.store.rows("DELETE FROM permission WHERE id = ?", id)
