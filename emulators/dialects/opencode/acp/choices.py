"""The model, effort and mode that an ACP client has chosen for a session's next prompt."""

from emulators.dialects.opencode import models, providers
from emulators.dialects.opencode.acp.errors import invalid
from emulators.dialects.opencode.project import Project
from emulators.types import Json


class SessionChoices:
    def __init__(self, project: Project, info: Json) -> None:
        """Starts with those that the stored session last had, as far as they still exist."""
        self._project = project
        last = info.get("model", {})
        self.model = {"providerID": last.get("providerID"), "modelID": last.get("id")}
        if self.model not in project.models:
            self.model, last = project.models.default(), {}
        known = last.get("variant") in ("default", *self._variants())
        self.variant: str | None = last["variant"] if known else next(iter(self._variants()), None)
        self.agent = info["agent"] if info.get("agent") in project.agents else project.default_agent()

    def choose(self, option: str, value: object) -> None:
        if not isinstance(value, str) or option not in ("model", "effort", "mode"):
            raise invalid(f"unknown config option: {option}", configId=option)
        if option == "model":
            self._choose_model(value)
        elif option == "mode" and value in self._project.primary_agents():
            self.agent = value
        elif option == "effort" and value in ("default", *self._variants()):
            self.variant = value
        else:
            raise invalid(f"{option} not found: {value}", **{option: value})

    def options(self) -> list[Json]:
        """The session's `configOptions`."""
        project = self._project
        known = [
            {"value": f"{provider['id']}/{model['id']}", "name": f"{provider['name']}/{model['name']}"}
            for provider in providers.providers(project.models)
            for model in sorted(provider["models"].values(), key=lambda model: model["name"])
        ]
        found = [_option("model", "Model", "model", models.name_of(self.model), known)]
        if variants := self._variants():
            levels = [{"value": name, "name": name.title()} for name in dict.fromkeys((*variants, "default"))]
            effort = _option("effort", "Effort", "thought_level", self.variant, levels)
            found.append(effort | {"description": "How hard the model thinks"})
        modes = [
            {"value": name, "name": name} | {key: text for key, text in agent.items() if key == "description"}
            for name, agent in project.sorted_agents().items()
            if name in project.primary_agents()
        ]
        return [*found, _option("mode", "Session Mode", "mode", self.agent, modes)]

    def _choose_model(self, value: str) -> None:
        """The value may end in `/VARIANT`."""
        known, model = self._project.models, models.parse(value)
        name, _, variant = value.rpartition("/")
        if model not in known and variant in known.variants(models.parse(name)):
            model = models.parse(name)
        else:
            variant = self.variant if self.variant and model == self.model else ""
        if model not in known:
            raise invalid(f"model not found: {value}", providerId=model["providerID"], modelId=value)
        self.model = model
        self.variant = variant or next(iter(self._variants()), None)

    def _variants(self) -> tuple[str, ...]:
        return self._project.models.variants(self.model)


def _option(id: str, name: str, category: str, value: str | None, values: list[Json]) -> Json:
    return {"id": id, "name": name, "category": category, "type": "select", "currentValue": value, "options": values}
