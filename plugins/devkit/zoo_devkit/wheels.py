"""Wraps a model folder as a wheel: a plugin that offers that one model."""

import base64
import hashlib
import zipfile
from pathlib import Path

from packaging.version import InvalidVersion, Version

from zoo_core import ZooError, __version__, load
from zoo_core.atomic import replacing
from zoo_core.catalogue import known_plugins
from zoo_devkit.names import module_name

_ENTRY_MODULE = """\
from pathlib import Path

from zoo_core import hookimpl


@hookimpl
def zoo_models():
    return {{{name!r}: Path(__file__).with_name("model")}}
"""
_WHEEL = "Wheel-Version: 1.0\nGenerator: zoo-devkit\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(folder: Path, out: Path, name: str, version: str) -> Path:
    module = "zoo_model_" + module_name(name, "Give another with --name.")
    if any(name in plugin.models for plugin in known_plugins().values()):
        raise ZooError(f"A plugin already has a model named {name!r}. Give another with --name.")
    try:
        version = str(Version(version))
    except InvalidVersion:
        raise ZooError(f"{version!r} is no version. Try 1.0.") from None
    config = load(folder, "cpu").config  # a model that does not load is not worth sharing
    info = f"{module}-{version}.dist-info"
    # The task's plugin is not required: an installer would look for it on a package index.
    metadata = (
        f"Metadata-Version: 2.1\nName: {module.replace('_', '-')}\nVersion: {version}\n"
        f"Summary: A {config.task} model for the zoo\nRequires-Dist: zoo-core>={__version__}\n"
    )
    # Only the model's own files, and never the data or notes that a user keeps beside them.
    own = [folder / each for each in config.files if (folder / each).exists()]
    files = {f"{module}/model/{path.name}": path.read_bytes() for path in own} | {
        f"{module}/__init__.py": _ENTRY_MODULE.format(name=name).encode(),
        f"{info}/METADATA": metadata.encode(),
        f"{info}/WHEEL": _WHEEL.encode(),
        f"{info}/entry_points.txt": f"[zoo]\n{module} = {module}\n".encode(),
    }
    record = [f'"{path}",sha256={_digest(data)},{len(data)}\n' for path, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()

    out.mkdir(parents=True, exist_ok=True)
    wheel = out / f"{module}-{version}-py3-none-any.whl"
    with replacing(wheel) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return wheel


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
