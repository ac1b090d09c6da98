"""codex's rollouts, and the output of `exec --json` and `app-server`.

The three have the same items under different spellings, so names are compared without case or underscores.
"""

from pathlib import Path
from typing import Any

from emulators import jsontext
from emulators.dialects.codex.real import recorded_calls
from emulators.dialects.codex.real.rollout_reader import RolloutReader
from emulators.real.apis.responses import text_of
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep, TranscriptReader
from emulators.types import Json

#: Records that tell nothing new of what the agent was asked or did.
IGNORED = {
    *("world_state", "token_usage_record", "item.started", "item.updated", "error"),
    *("inter_agent_communication", "inter_agent_communication_metadata"),
}
IGNORED_EVENTS = {
    *("thread_settings_applied", "thread_goal_updated", "thread_name_updated", "item_started", "warning"),
    *("context_compacted", "web_search_end", "image_generation_end", "view_image_tool_call", "guardian_assessment"),
    *("collab_agent_spawn_end", "collab_agent_interaction_end", "collab_waiting_end", "collab_close_end"),
    *("collab_resume_end", "dynamic_tool_call_request", "dynamic_tool_call_response", "exited_review_mode"),
}
IGNORED_ITEMS = {"error", "exitedreviewmode", "todolist"}
#: Events that no step stands for.
UNDONE = "turns that the user took back, which are kept"
NOTED = {"turn_aborted": recorded.INTERRUPTED, "thread_rolled_back": UNDONE, "undo_completed": UNDONE}
#: The events of the `legacy` history mode that have an item's fields.
AS_ITEMS = {"exec_command_end": "commandexecution", "patch_apply_end": "filechange"}
#: Items for a call of a tool, with its name and the fields of its input.
OTHER_TOOLS = {
    "websearch": ("web_search", ("query",)),
    "imageview": ("view_image", ("path",)),
    "imagegeneration": ("image_generation", ("revisedprompt",)),
    "extension": ("extension", ("kind", "query")),
}
TOKENS = ("inputtokens", "outputtokens", "cachedinputtokens", "cachewriteinputtokens")


def _normalized(name: str) -> str:
    return name.replace("_", "").lower()


def _keys(mapping: Json) -> Json:
    return {_normalized(key): value for key, value in mapping.items()}


class CodexReader(TranscriptReader):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._current = ""
        #: Whether the file starts with a copy of another thread's records.
        self._forked = False
        self._rollouts: dict[str, RolloutReader] = {}
        self._totals: dict[str, list[int]] = {}

    def read(self, record: Json) -> bool:
        if "method" in record or ("id" in record and record.keys() & {"result", "error"} and "type" not in record):
            is_acp = "jsonrpc" in record or str(record.get("method")).endswith("session/update")
            return not is_acp and self._message(record)
        if record["type"] == "session_meta":
            self._header(record["payload"])
            return True
        self._current = record["thread_id"] if record["type"] == "thread.started" else self._current
        session, time = self.session(self._current), record.get("timestamp")
        match record:
            case {"type": "turn_context", "payload": context}:
                session.cwd = recorded.text(context.get("cwd", session.cwd))
            case {"type": "response_item", "payload": item}:
                return self._rollout(session).response(item, time)
            case {"type": "event_msg", "payload": event}:
                return self._event(session, event, time)
            case {"type": "compacted", "payload": compacted}:
                self._rollout(session).compacted(compacted.get("message", ""))
            case {"type": "thread.started" | "turn.started"}:
                session.end()
            case {"type": "item.started" | "item.updated", "item": {"type": "todo_list", "items": items}}:
                states = ((one["text"], "completed" if one["completed"] else "pending") for one in items)
                session.turn.steps.append(recorded.plan(states))
            case {"type": "item.started", "item": {"type": "command_execution"} as item}:
                self._command_began(session, item)
            case {"type": "item.completed", "item": item}:
                return self._item(session, _keys(item), time)
            case {"type": "turn.completed", "usage": total}:
                self._add_usage(session, total, total)
            case {"type": "turn.failed", "error": error}:
                session.fail(jsontext.dumps(error))
            case _:
                return record["type"] in IGNORED and "sessionID" not in record
        return True

    def finish(self) -> None:
        if self._forked and (session := self.session(self._current)).child:
            del session.turns[:-1]

    def subagent_files(self) -> list[Path]:
        folders = {self.path.parent, *self.path.parent.parent.glob("[0-9][0-9]")}  # a turn may pass midnight
        wanted = tuple(f"{child}.jsonl" for child in self.children())
        return [one for folder in folders if wanted for one in folder.glob("rollout-*") if one.name.endswith(wanted)]

    def _rollout(self, session: RecordedSession) -> RolloutReader:
        if session.id not in self._rollouts:
            self._rollouts[session.id] = RolloutReader(session)
        return self._rollouts[session.id]

    def _header(self, about: Json) -> None:
        self._current = self._current or recorded.text(about["id"])
        session, source = self.session(self._current), about.get("source")
        if about["id"] == self._current:
            session.child = bool(about.get("parent_thread_id")) or (isinstance(source, dict) and "subagent" in source)
            self._rollout(session).paginated = about.get("history_mode") == "paginated"
        else:
            self._forked = True
        session.cwd = recorded.text(about.get("cwd", ""))

    def _event(self, session: RecordedSession, event: Json, time: Any) -> bool:
        rollout = self._rollout(session)
        match event["type"]:
            case "task_started" | "turn_started":
                session.end()
            case "task_complete" | "turn_complete" | "error":
                if error := event if event["type"] == "error" else event.get("error"):
                    session.fail(jsontext.dumps({key: error[key] for key in error if key != "type"}))
            case "token_count":
                if info := event.get("info"):
                    self._add_usage(session, info["total_token_usage"], info["last_token_usage"])
            case "item_completed":
                rollout.paginated |= event["item"]["type"] == "UserMessage"
                return event["item"]["type"] == "ContextCompaction" or self._item(session, _keys(event["item"]), time)
            case "user_message":
                rollout.paginated = False
                rollout.prompt(event["message"], time)
                if event.get("images") or event.get("local_images"):
                    self.run.notes[recorded.IMAGES] += 1
            case "agent_message":
                rollout.say(event["message"], is_event=True)
            case "agent_reasoning" | "agent_reasoning_raw_content":
                rollout.think(event["text"])
            case "entered_review_mode":
                rollout.prompt(event.get("user_facing_hint") or event.get("prompt", ""), time)
            case "sub_agent_activity":
                self._item(session, _keys(event) | {"id": event["event_id"]}, time)
            case "mcp_tool_call_end":
                result, error = event["result"].get("Ok"), {"message": event["result"].get("Err", "")}
                status = "completed" if result and not result.get("isError") else "failed"
                fields = {"type": "mcptoolcall", "id": event["call_id"], "result": result, "error": error}
                self._item(session, event["invocation"] | fields | {"status": status}, time)
            case kind if kind in AS_ITEMS:
                status = "failed" if event.get("exit_code") or event.get("success") is False else "completed"
                fields = {"type": AS_ITEMS[kind], "id": event["call_id"], "status": status}
                self._item(session, _keys(event) | fields, time)
            case kind if kind in NOTED:
                self.run.notes[NOTED[kind]] += 1
            case kind:
                return kind in IGNORED_EVENTS
        return True

    def _message(self, record: Json) -> bool:
        """A line of `app-server`, in either direction."""
        params = record.get("params") or {}
        match record:
            case {"result": {"thread": {"id": str(id)}, "cwd": str(cwd)}}:
                self.session(id).cwd = cwd
            case {"method": "turn/started"}:
                self.session(params["threadId"]).end()
            case {"method": "item/started", "params": {"item": {"type": "commandExecution"} as item}}:
                self._command_began(self.session(params["threadId"]), item)
            case {"method": "item/completed"}:
                return self._item(self.session(params["threadId"]), _keys(params["item"]), record.get("emittedAtMs"))
            case {"method": "item/tool/requestUserInput"}:
                self.session(params["threadId"]).call(params["itemId"], *map(recorded.question, params["questions"]))
            case {"method": "turn/plan/updated"}:
                step = recorded.plan((one["step"], one["status"]) for one in params["plan"])
                self.session(params["threadId"]).turn.steps.append(step)
            case {"method": "turn/completed", "params": {"turn": {"status": "interrupted"}}}:
                self.run.notes[recorded.INTERRUPTED] += 1
            case {"method": "thread/tokenUsage/updated"}:
                usage = params["tokenUsage"]
                self._add_usage(self.session(params["threadId"]), usage["total"], usage["last"])
            case {"method": "turn/completed", "params": {"turn": {"error": dict(error)}}}:
                self.session(params["threadId"]).fail(jsontext.dumps(error))
        return True

    def _add_usage(self, session: RecordedSession, total: Json, last: Json) -> None:
        """Counts the rise in the thread's total. A first report may include earlier runs, or be their replay."""
        now, own = ([int(_keys(counts).get(name) or 0) for name in TOKENS] for counts in (total, last))
        before, self._totals[session.id] = self._totals.get(session.id), now
        given, output, read, written = own if before is None else (a - b for a, b in zip(now, before, strict=True))
        if session.turns and (given or output):
            session.add_usage(object(), given - read - written, output, read, written)

    def _item(self, session: RecordedSession, item: Json, time: Any) -> bool:
        rollout, failed = self._rollout(session), _normalized(item.get("status") or "completed") != "completed"
        match _normalized(item["type"]):
            case "usermessage":
                rollout.prompt(text_of(item["content"]), time)
                if any("image" in part.get("type", "").lower() for part in item["content"]):
                    self.run.notes[recorded.IMAGES] += 1
            case "hookprompt":
                session.prompt(text_of(item["fragments"]), time)
            case "enteredreviewmode":
                session.prompt(item.get("review") or item.get("userfacinghint", ""), time)
            case "agentmessage" | "plan":
                session.add_text("say", item["text"] if "text" in item else text_of(item["content"]))
            case "reasoning":
                summary = item.get("summary") or item.get("summarytext", [])
                session.add_text("think", item.get("text") or "\n\n".join(summary))
            case "contextcompaction":
                rollout.compacted("")
            case "commandexecution" if _normalized(item.get("source") or "") == "usershell":
                self.run.notes[recorded.OWN_COMMANDS] += 1
            case "commandexecution":
                steps = recorded_calls.command(item["command"], quoted=True)
                id = rollout.command_ended(item["id"], item.get("processid"))
                rollout.tell(id, steps, item.get("aggregatedoutput") or "", failed)
            case "filechange":
                listed = item["changes"]
                listed = listed if isinstance(listed, list) else [{"path": path, **listed[path]} for path in listed]
                if steps := [step for change in listed for step in recorded_calls.file_change(change)]:
                    rollout.tell(item["id"], steps, "", failed)
            case "mcptoolcall":
                step = recorded.tool(f"mcp__{item['server']}__{item['tool']}", item.get("arguments"))
                error = (item.get("error") or {}).get("message", "")
                rollout.tell(item["id"], [step], text_of((item.get("result") or {}).get("content")) or error, failed)
            case "dynamictoolcall":
                step = recorded.tool(item["tool"], item.get("arguments"))
                rollout.tell(item["id"], [step], text_of(item.get("contentitems")), failed)
            case "collabagenttoolcall" | "collabtoolcall":
                for child in item["receiverthreadids"] if _normalized(item["tool"]) == "spawnagent" else ():
                    self._delegate(session, item["id"], child, recorded_calls.spawn({"message": item.get("prompt")}))
                if item["tool"] == "wait":
                    rollout.waits_for_subagents()
                rollout.reported(item.get("agentsstates", {}))
            case "subagentactivity":
                if item["kind"] == "started":
                    name = item["agentpath"].rpartition("/")[2]
                    self._delegate(
                        session, item["id"], item["agentthreadid"], recorded_calls.spawn({"task_name": name})
                    )
            case kind if kind in OTHER_TOOLS:
                name, fields = OTHER_TOOLS[kind]
                rollout.tell(item["id"], [recorded.tool(name, {key: item[key] for key in fields if key in item})], "")
            case kind:
                return kind in IGNORED_ITEMS
        return True

    def _command_began(self, session: RecordedSession, item: Json) -> None:
        if item.get("source") != "userShell":
            self._rollout(session).command_began(item["id"], recorded_calls.command(item["command"], quoted=True))

    def _delegate(self, session: RecordedSession, call: str, child: str, step: RecordedStep) -> None:
        self._rollout(session).started(call, child, step)
        self.session(child).child = True


READER = CodexReader
