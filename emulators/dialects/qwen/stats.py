"""The `stats` of a JSON document's result, counted in a session's rows. Nothing takes any time."""

from emulators.dialects.qwen import store
from emulators.hints import Json


def stats(rows: list[Json]) -> Json:
    replies = [row for row in rows if row["type"] == "assistant"]
    models = {}
    for model in dict.fromkeys(str(row.get("model")) for row in replies):
        used = [store.tokens(row) for row in replies if str(row.get("model")) == model]
        main: Json = {"api": {"totalRequests": len(used), "totalErrors": 0, "totalLatencyMs": 0}}
        main["tokens"] = {name: sum(one[name] for one in used) for name in used[0]}
        models[model] = main | {"bySource": {"main": main}}
    results = [row for row in rows if isinstance(row.get("toolCallResult"), dict) and store.parts(row)]
    by_name: dict[str, list[Json]] = {}
    for row in results:
        name = store.parts(row)[0].get("functionResponse", {}).get("name")
        by_name.setdefault(name, []).append(row["toolCallResult"])
    every = _calls([row["toolCallResult"] for row in results])
    tools = {f"total{key[0].upper()}{key[1:]}".replace("Count", "Calls"): value for key, value in every.items()}
    shown = (row["toolCallResult"].get("resultDisplay") for row in results)
    diffs = [one.get("diffStat", {}) for one in shown if isinstance(one, dict)]
    lines = {way: sum(diff.get(f"model_{way.lower()}_lines", 0) for diff in diffs) for way in ("Added", "Removed")}
    found: Json = {"models": models, "tools": tools | {"byName": {name: _calls(it) for name, it in by_name.items()}}}
    found["files"] = {f"totalLines{way}": count for way, count in lines.items()}
    found["skills"] = {"totalCalls": 0, "totalSuccess": 0, "totalFail": 0, "byName": {}}
    if replies:
        written = [store.tokens(row)["candidates"] for row in replies]
        last = {"model": replies[-1].get("model"), "ttftMs": 0, "generationDurationMs": 0, "outputTokens": written[-1]}
        found["generation"] = {"timedRequests": len(replies), "totalTtftMs": 0, "totalGenerationDurationMs": 0}
        found["generation"] |= {"totalThroughputOutputTokens": sum(written), "last": last}
    return found


def _calls(results: list[Json]) -> Json:
    good = sum(one.get("status") == "success" for one in results)
    ran = sum(one.get("executionStatus") != "not_started" for one in results)
    decisions = {"accept": 0, "reject": 0, "modify": 0, "auto_accept": ran}
    counts = {"count": len(results), "success": good, "fail": len(results) - good}
    return counts | {"durationMs": 0, "decisions": decisions}
