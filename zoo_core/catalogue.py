"""The plugins that `registry.toml` knows, installed or not, and how to install each."""

import json
import shlex
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import distribution
from pathlib import Path


@dataclass(frozen=True)
class KnownPlugin:
    package: str
    path: str
    tasks: list[str] = field(default_factory=list)
    models: dict[str, dict[str, str]] = field(default_factory=dict)

    def install_command(self) -> str:
        return shlex.join(["pip", "install", self.requirement()])

    def requirement(self) -> str:
        """This plugin at the place the core came from. A bare name would go to a package index."""
        origin = json.loads(distribution("zoo-core").read_text("direct_url.json") or "{}")
        if vcs := origin.get("vcs_info"):
            url = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}#subdirectory={self.path}"
        elif "dir_info" in origin:
            url = f"{origin['url']}/{self.path}"
        elif origin.get("url", "").endswith(".whl"):
            folder, _, wheel = origin["url"].rpartition("/")
            url = f"{folder}/{wheel.replace('zoo_core', self.package.replace('-', '_'))}"
        else:
            return f"./{self.path}"
        return f"{self.package} @ {url}"


@cache
def known_plugins() -> dict[str, KnownPlugin]:
    in_wheel = Path(__file__).with_name("registry.toml")
    in_checkout = Path(__file__).parent.with_name("registry.toml")
    text = (in_wheel if in_wheel.exists() else in_checkout).read_text("utf-8")
    return {name: KnownPlugin(**entry) for name, entry in tomllib.loads(text)["plugins"].items()}
