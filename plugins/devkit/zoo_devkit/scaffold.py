"""Writes a new plugin from the template."""

from pathlib import Path
from string import Template

from zoo_core import ZooError, __version__, registry
from zoo_core.catalogue import known_plugins
from zoo_devkit.names import module_name

TEMPLATE = Path(__file__).with_name("template")


def write_plugin(name: str, folder: Path | None = None) -> Path:
    name = name.removeprefix("zoo-").removeprefix("zoo_")
    plain = module_name(name, "Choose another.")
    if plain in {"core", *known_plugins()} or name in {task.name for task in registry.tasks()}:
        raise ZooError(f"The name {name!r} is taken. Choose another.")
    package = f"zoo-{plain.replace('_', '-')}"
    folder = (folder or Path(package)).expanduser()
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise ZooError(f"{folder} is not empty. Name another folder with -o.")
    major, minor, _ = __version__.split(".", 2)
    values = {
        "name": name,
        "package": package,
        "module": f"zoo_{plain}",
        "core": f">={major}.{minor},<{major}.{int(minor) + 1}",
    }
    for source in TEMPLATE.rglob("*.in"):
        parts = source.relative_to(TEMPLATE).with_suffix("").parts
        target = folder.joinpath(*(values["module"] if p == "package" else p for p in parts))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(Template(source.read_text("utf-8")).substitute(values), "utf-8")
    return folder
