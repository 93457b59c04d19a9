"""Truecasing: restores the capitals of lower-case and ALL-CAPS text."""

from pathlib import Path

from zoo_core import hookimpl


@hookimpl
def zoo_tasks() -> dict[str, str]:
    return {"truecase": "zoo_truecase.task:Truecase"}


@hookimpl
def zoo_formats() -> dict[str, dict[str, object]]:
    reader = "zoo_truecase.subtitles:read_subtitles"
    return {name: {"reader": reader, "suffixes": (f".{name}",)} for name in ("srt", "vtt")}


@hookimpl
def zoo_models() -> dict[str, Path]:
    return {"truecase": Path(__file__).with_name("model")}
