"""The one trainer. This module imports no torch, so that a missing extra gets a clear message."""

import os
from collections.abc import Mapping
from pathlib import Path
from time import monotonic
from typing import Any

from zoo_core.errors import require_extra
from zoo_core.files import Data, data_files
from zoo_core.pipeline import Pipeline
from zoo_core.runtime import check_device_name
from zoo_core.settings import declared
from zoo_core.training.request import Request
from zoo_core.training.vectors import Vectors


def train(
    task: str,
    data: Data,
    out: str | os.PathLike[str],
    *,
    arch: str | None = None,
    base: str | os.PathLike[str] | Pipeline | None = None,
    valid: Data | None = None,
    vectors: Vectors | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    **more_settings: Any,
) -> Pipeline:
    """Train a model, save it in the folder `out`, and return it loaded.

    `base` is a model to fine-tune. Any setting can be given in `settings` or as a keyword, such as
    `epochs=3`, `minutes=5` or `seed=1`.
    """
    started = monotonic()
    check_device_name(device)
    require_extra("train", "Training")
    request = Request.checked(
        task,
        data_files(data),
        None if valid is None else data_files(valid),
        arch,
        base,
        vectors,
        {**(settings or {}), **more_settings},
    )

    from zoo_core.training.destination import Destination
    from zoo_core.training.run import run

    destination = Destination(Path(out).expanduser(), resume, overwrite)
    run(request, destination, device, started, quiet)
    return Pipeline(destination.folder, device)


def list_settings(task: str, arch: str | None) -> list[list[str]]:
    """The name, default and meaning of each setting of an architecture."""
    require_extra("train", "Training")
    request = Request.checked(task, [], None, arch)
    suggested = request.task_class.suggest([], request.arch, fine_tuning=False)
    defaults = dict.fromkeys(suggested, "to suit the data")
    defaults |= request.architecture.settings
    return [
        [name, str(defaults.get(name, each.default)), each.help]
        for group in request.setting_groups()
        for name, each in declared(group).items()
    ]
