"""A client of PyPI's openai-codex. It prints what it was told, as JSON."""

import json
import os

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox

config, seen = CodexConfig(codex_bin=os.environ["CODEX_PATH"]), {}
with Codex(config) as codex:
    seen["models"] = [model.id for model in codex.models().data]
    seen["account"] = codex.account().account.root.type
    thread = codex.thread_start(model="gpt-5.5", sandbox=Sandbox.full_access, approval_mode=ApprovalMode.deny_all)
    built = thread.run("build")
    seen["items"] = [item.root.type for item in built.items]
    seen["built"] = [built.final_response, built.usage.total.total_tokens]
    good = {"properties": {"good": {"type": "boolean"}}, "required": ["good"], "additionalProperties": False}
    seen["answer"] = json.loads(thread.run("judge", output_schema={"type": "object", **good}).final_response)

    turn = thread.turn("wait")
    turn.steer("turn left")
    seen["steered"] = turn.run().final_response

    turn = thread.turn("sleep")
    for event in turn.stream():
        if event.method == "item/agentMessage/delta":
            turn.interrupt()
    seen["interrupted"] = event.payload.turn.status.value

    try:
        thread.run("fail")
    except RuntimeError as error:
        seen["failure"] = str(error)
    thread.set_name("mine")

with Codex(config) as codex:
    seen["listed"] = [one.name for one in codex.thread_list().data]
    resumed = codex.thread_resume(thread.id)
    seen["turns"] = [turn.status.value for turn in resumed.read(include_turns=True).thread.turns]
    seen["forked"] = codex.thread_fork(thread.id).run("count").final_response
    codex.thread_archive(thread.id)
    seen["archived"] = [one.name for one in codex.thread_list(archived=True).data]
print(json.dumps(seen))
