"""One name serves as a task or model, a package and a module."""

import re

from zoo_core import ZooError


def module_name(name: str, cure: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(?:[-_.][A-Za-z0-9]+)*", name):
        raise ZooError(f"{name!r} must start with a letter, and hold only a-z, 0-9 and -. {cure}")
    return re.sub(r"[-.]", "_", name.lower())
