"""The control requests that store a setting, or read skills and plugins again."""

from emulators.dialects.claude import frames, models, reloading, settings
from emulators.dialects.claude.rpc.request import ControlRequest
from emulators.hints import Json

#: For each source that a client may write to: its name here, and the keys.
WRITABLE = {"localSettings": ("local", {"outputStyle"}), "userSettings": ("user", {"effortLevel"})}


def update_settings(control: ControlRequest) -> None:
    name, given = str(control.fields.get("source")), settings.table(control.fields, "settings")
    source, keys = WRITABLE.get(name, ("", set()))
    if name == "projectConfig":
        control.app.process.unemulated("update of the project's record in .claude.json", "update_settings")
    if not isinstance(control.fields.get("settings"), dict):
        control.fail("update_settings requires `settings` to be an object, got undefined")
    elif not source and name != "projectConfig":
        control.fail(f"update_settings: unsupported source {name}")
    elif not given:
        control.fail("update_settings requires at least one key")
    elif others := [key for key in given if key not in keys]:
        control.fail(f"update_settings keys not allowed: {', '.join(others)}")
    elif others := [key for key, value in given.items() if not isinstance(value, str)]:
        control.fail(f"update_settings values must be strings (deletion is not supported): {', '.join(others)}")
    elif given.get("effortLevel", "low") not in models.EFFORTS:
        why = f"update_settings: effortLevel must be one of {', '.join(models.EFFORTS)}"
        control.fail(why, error_code="invalid_effort_level")
    else:
        values = {"modelSettings": {control.session.model: given}} if source == "user" else given
        try:
            reloading.store_settings(control.app, source, values)
        except (OSError, ValueError) as error:
            control.fail(str(error))
        else:
            control.succeed({})


def reload_skills(control: ControlRequest) -> None:
    reloading.reload(control.app, with_plugins=False)
    listed = [skill.listed() for skill in control.app.skills.values() if not skill.is_on("disable-model-invocation")]
    control.succeed({"skills": [{key: it[key] for key in it if key != "descriptionEnding"} for it in listed]})


def reload_plugins(control: ControlRequest) -> None:
    app = control.app
    added = settings.texts([plugin.get("path") for plugin in settings.objects(control.fields.get("add_plugins"))])
    folders = app.arguments.all("--plugin-dir")
    app.arguments.flags["--plugin-dir"] = list(dict.fromkeys([*folders, *added]))
    reloading.reload(app, with_plugins=True)

    def response() -> Json:
        return {
            "commands": list(frames.commands(app).values()),
            "agents": frames.agents(app),
            "plugins": [*app.plugins, *frames.PLUGINS],
            "mcpServers": app.mcp.status() if app.mcp else [],
            "error_count": len(app.plugin_errors),
        }

    control.succeed_when_connected(response)
