"""`codex plugin`: adds a marketplace that is a local folder, and installs and removes its plugins."""

import json
import os
import re
import shutil

from emulators.dialects.codex import flags, plugins, settings_file
from emulators.dialects.codex.settings import CodexSettings
from emulators.dialects.codex.spec import STORES
from emulators.engine.process import Process
from emulators.errors import NotEmulated, Refusal, cause
from emulators.hints import Json
from emulators.toolkit.flags import Arguments

CATALOGUES = (".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json")


class PluginCommand:
    def __init__(self, process: Process, arguments: Arguments) -> None:
        self._process, self._arguments = process, arguments
        self._home = process.home("CODEX_HOME", stores=STORES)
        self._settings = CodexSettings(process, arguments, self._home)

    def run(self, command: str) -> None:
        if not self._arguments.words:
            name = flags.COMMANDS[command].usage
            raise flags.missing_arguments([name], f"{command} [OPTIONS] {name}")
        act = {"add": self._install, "remove": self._remove, "marketplace": self._add_marketplace}[command.split()[2]]
        try:
            with settings_file.locked(self._settings.saved):
                text, result = act(self._arguments.words[0])
        except OSError as error:
            raise Refusal(f"Error: {cause(error)}") from None
        shown = json.dumps(result, indent=2, ensure_ascii=False) if "--json" in self._arguments else text
        self._process.wire.write(f"{shown}\n")

    def _add_marketplace(self, source: str) -> tuple[str, Json]:
        if not re.match(r"/|~/|\.\.?(/|$)", source):
            if "/" in source or ":" in source:
                raise NotEmulated("a marketplace in a git repository")
            expected = "expected owner/repo, a git URL, or a local marketplace path"
            raise Refusal(f"Error: invalid marketplace source format; {expected}")
        root = os.path.realpath(os.path.expanduser(source))
        name = _catalogue(root).get("name")
        if not (isinstance(name, str) and plugins.NAME.fullmatch(name)):
            why = "marketplace root does not contain a supported manifest"
            raise Refusal(f"Error: invalid marketplace file `{root}`: {why}")
        known = self._marketplaces().get(name, {}).get("source")
        if known not in (None, root):
            raise Refusal(f"Error: marketplace '{name}' is already added from a different source")
        self._save("marketplaces", name, {"source_type": "local", "source": root})
        said = f"Marketplace `{name}` is already added" if known else f"Added marketplace `{name}`"
        result = {"marketplaceName": name, "installedRoot": root, "alreadyAdded": bool(known)}
        return f"{said} from {root}.\nInstalled marketplace root: {root}", result

    def _install(self, selector: str) -> tuple[str, Json]:
        name, marketplace, folder = self._select(selector)
        known = self._marketplaces().get(marketplace, {})
        if known.get("source_type", "local") != "local":
            raise NotEmulated("a marketplace in a git repository")
        root = known.get("source") or os.path.expanduser("~")
        catalogue = _catalogue(root)
        listed = catalogue.get("plugins") if catalogue.get("name") == marketplace else None
        entries = (one for one in listed if isinstance(one, dict)) if isinstance(listed, list) else ()
        if not (entry := next((one for one in entries if one.get("name") == name), None)):
            raise Refusal(f"Error: plugin `{name}` was not found in marketplace `{marketplace}`")
        source, version = _source(root, entry)
        shutil.rmtree(folder, ignore_errors=True)
        target = shutil.copytree(source, os.path.join(folder, version), symlinks=True, ignore=self._own_files)
        self._save("plugins", id := f"{name}@{marketplace}", {"enabled": True})
        policy = entry["policy"] if isinstance(entry.get("policy"), dict) else {}
        result = {"pluginId": id, "name": name, "marketplaceName": marketplace, "version": version}
        result |= {"installedPath": target, "authPolicy": policy.get("authentication", "ON_INSTALL")}
        return f"Added plugin `{name}` from marketplace `{marketplace}`.\nInstalled plugin root: {target}", result

    def _own_files(self, folder: str, names: list[str]) -> list[str]:
        """Keeps a plugin that holds codex's home from being copied into itself."""
        return [name for name in names if os.path.join(folder, name) == os.path.realpath(self._home)]

    def _remove(self, selector: str) -> tuple[str, Json]:
        name, marketplace, folder = self._select(selector)
        shutil.rmtree(folder, ignore_errors=True)
        self._save("plugins", id := f"{name}@{marketplace}", None)
        result = {"pluginId": id, "name": name, "marketplaceName": marketplace}
        return f"Removed plugin `{name}` from marketplace `{marketplace}`.", result

    def _select(self, selector: str) -> tuple[str, str, str]:
        """The plugin's name, its marketplace's, and the folder of its installed versions."""
        name, _, marketplace = selector.partition("@")
        if not (marketplace := marketplace or self._arguments.get("--marketplace") or ""):
            raise Refusal("Error: plugin requires --marketplace unless passed as <plugin>@<marketplace>")
        if not (folder := plugins.cache_folder(self._home, f"{name}@{marketplace}")):
            raise Refusal(f"Error: invalid plugin key `{name}@{marketplace}`")
        return name, marketplace, folder

    def _marketplaces(self) -> Json:
        return dict(self._settings.load(os.getcwd()).get("marketplaces", {}))

    def _save(self, table: str, key: str, value: Json | None) -> None:
        path = self._settings.saved
        values = next(layer.values for layer in self._settings.load(os.getcwd()).layers if layer.path == path)
        entries = values.setdefault(table, {})
        if value is None:
            entries.pop(key, None)
        else:
            entries[key] = entries.get(key, {}) | value
        settings_file.save(path, {name: one for name, one in values.items() if one or name != table})


def _catalogue(root: str) -> Json:
    return next(filter(None, (plugins.read_object(os.path.join(root, name)) for name in CATALOGUES)), {})


def _source(root: str, entry: Json) -> tuple[str, str]:
    """The folder and the version of a marketplace's plugin."""
    given = entry.get("source")
    if isinstance(given, dict) and given.get("source") != "local":
        raise NotEmulated("a plugin that is not in its marketplace's folder")
    paths = plugins.inside(root, given.get("path") if isinstance(given, dict) else given)
    manifest = plugins.read_object(plugins.manifest_path(paths[0]) or "") if paths else {}
    version = str(manifest.get("version") or plugins.UNVERSIONED)
    if not manifest:
        why = "missing plugin.json"
    elif manifest.get("name") != entry["name"]:
        why = f"plugin.json name `{manifest.get('name')}` does not match marketplace plugin name `{entry['name']}`"
    elif not plugins.NAME.fullmatch(version):
        why = f"invalid plugin version `{version}`"
    else:
        return paths[0], version
    raise Refusal(f"Error: {why}\n\nCaused by:\n    {why}")
