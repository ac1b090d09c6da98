"""What the Read tool makes of images, PDF files and notebooks."""

import base64

from emulators import jsontext
from emulators.dialects.claude import frames, settings
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.images import UNREADABLE, block, displayed
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Json
from emulators.toolkit import edits, images


def read(agent: ClaudeAgent, call: Call, ending: str) -> ToolOutcome:
    """Raises OSError."""
    workspace, given = agent.app.workspace, call.input["file_path"]
    path = workspace.absolute(given)
    data = edits.read(path, "surrogateescape").encode("utf-8", "surrogateescape")
    if ending == "ipynb":
        workspace.known_files.add(path)
        return _notebook(given, data)
    if not data:
        return outcomes.error(f"{'PDF' if ending == 'pdf' else 'Image'} file is empty: {path}")
    if "pages" in call.input and ending == "pdf":
        agent.app.process.unemulated("rendering of a PDF file's pages", path)
    return _pdf(path, data) if ending == "pdf" else _image(agent, path, data)


def _image(agent: ClaudeAgent, path: str, data: bytes) -> ToolOutcome:
    if not (kind := images.media_type(data)):
        return outcomes.error("File has an image extension but its content is not a valid PNG/JPEG/GIF/WebP.")
    if not (size := images.size(data)):
        return outcomes.error(UNREADABLE)
    (width, height), image = displayed(agent.app.process, data, size, path), block(data, kind)
    sides = {"originalWidth": size[0], "originalHeight": size[1], "displayWidth": width, "displayHeight": height}
    file = {"base64": image["source"]["data"], "type": kind, "originalSize": len(data), "dimensions": sides}
    outcome = outcomes.success("", {"type": "image", "file": file}, [image])
    if (width, height) != size:
        outcome.native["follows"] = frames.text(
            f"[Image: original {size[0]}x{size[1]}, displayed at {width}x{height}.]"
        )
    return outcome


def _pdf(path: str, data: bytes) -> ToolOutcome:
    if not data.startswith(b"%PDF-"):
        return outcomes.error(f"File is not a valid PDF (missing %PDF- header): {path}")
    encoded, count = base64.b64encode(data).decode(), len(data)
    amount, unit = (count / 1024, "KB") if count < 1 << 20 else (count / (1 << 20), "MB")
    text = f"PDF file read: {path} ({f'{count} bytes' if count < 1024 else f'{round(amount, 1):g}{unit}'})"
    document = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": encoded}}
    result = {"type": "pdf", "file": {"filePath": path, "base64": encoded, "originalSize": count}}
    return outcomes.success(text, result, [*frames.text(text), document])


def _notebook(path: str, data: bytes) -> ToolOutcome:
    try:
        found = jsontext.loads(data.decode("utf-8-sig", "replace"))
    except ValueError as error:
        why = "Notebook file is not valid JSON (it may be truncated, corrupted, or still being written)"
        return outcomes.error(f"{why}: JSON Parse error: {error}")
    notebook = found if isinstance(found, dict) else {}
    language = settings.table(settings.table(notebook, "metadata"), "language_info").get("name", "python")
    cells = [_cell(cell, index, language) for index, cell in enumerate(settings.objects(notebook.get("cells")))]
    blocks: list[Json] = []
    for part in (part for cell in cells for part in _blocks(cell)):
        if blocks and blocks[-1]["type"] == part["type"] == "text":
            blocks[-1]["text"] += f"\n{part['text']}"
        else:
            blocks.append(part)
    result = {"type": "notebook", "file": {"filePath": path, "cells": cells}}
    return outcomes.success(frames.text_of(blocks) or "(Read completed with no output)", result, blocks)


def _cell(cell: Json, index: int, language: str) -> Json:
    found = {"cellType": cell.get("cell_type"), "source": _joined(cell.get("source"))}
    found["cell_id"] = cell.get("id", f"cell-{index}")
    if found["cellType"] == "code":
        outputs = [_output(output) for output in settings.objects(cell.get("outputs"))]
        more = {"language": language, "execution_count": cell.get("execution_count"), "outputs": outputs}
        found |= {key: value for key, value in more.items() if value}
    return found


def _output(output: Json) -> Json:
    data, kind = settings.table(output, "data"), output.get("output_type")
    found: Json = {"output_type": kind, "text": _joined(output.get("text", data.get("text/plain")))}
    if kind == "error":
        lines = [f"{output.get('ename')}: {output.get('evalue')}", *settings.texts(output.get("traceback"))]
        found["text"] = "\n".join(lines)
    for name in [name for name in ("image/png", "image/jpeg") if name in data][:1]:
        found["image"] = {"image_data": "".join(_joined(data[name]).split()), "media_type": name}
    return found


def _blocks(cell: Json) -> list[Json]:
    """A cell as the model is shown it."""
    about = "" if cell["cellType"] == "code" else f"<cell_type>{cell['cellType']}</cell_type>"
    if cell.get("language", "python") != "python":
        about = f"<language>{cell['language']}</language>"
    tag = f'cell id="{cell["cell_id"]}"'
    blocks = frames.text(f"<{tag}>{about}{cell['source']}</{tag}>")
    for output in cell.get("outputs", ()):
        blocks += frames.text(f"\n{output['text']}") if output["text"] else []
        if image := output.get("image"):
            source = {"type": "base64", "media_type": image["media_type"], "data": image["image_data"]}
            blocks.append({"type": "image", "source": source})
    return blocks


def _joined(lines: object) -> str:
    return "".join(settings.texts(lines))
