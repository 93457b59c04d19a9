"""Small, fast, offline text models.

>>> import zoo_core
>>> zoo_core.load("truecase")("we met in oslo")
'We met in Oslo'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zoo_core import registry as registry
    from zoo_core.card import Card as Card
    from zoo_core.errors import ZooError as ZooError
    from zoo_core.examples import Examples as Examples
    from zoo_core.examples import Ragged as Ragged
    from zoo_core.files import Column as Column
    from zoo_core.files import DataFile as DataFile
    from zoo_core.folder import update_card as update_card
    from zoo_core.hooks import hookimpl as hookimpl
    from zoo_core.model import Input as Input
    from zoo_core.model import Loss as Loss
    from zoo_core.model import Model as Model
    from zoo_core.pipeline import Pipeline as Pipeline
    from zoo_core.pipeline import evaluate as evaluate
    from zoo_core.pipeline import load as load
    from zoo_core.runtime import Runner as Runner
    from zoo_core.settings import setting as setting
    from zoo_core.task import Architecture as Architecture
    from zoo_core.task import Task as Task
    from zoo_core.tokenizer import Tokenizer as Tokenizer
    from zoo_core.training import train as train

__version__ = "0.1.0"

# Names load on first use, so that listing models costs no NumPy and running one costs no torch.
_NAMES_BY_MODULE = {
    "card": ["Card"],
    "errors": ["ZooError"],
    "examples": ["Examples", "Ragged"],
    "files": ["Column", "DataFile"],
    "folder": ["update_card"],
    "hooks": ["hookimpl"],
    "model": ["Input", "Loss", "Model"],
    "pipeline": ["Pipeline", "evaluate", "load"],
    "runtime": ["Runner"],
    "settings": ["setting"],
    "task": ["Architecture", "Task"],
    "tokenizer": ["Tokenizer"],
    "training": ["train"],
}


def __getattr__(name: str) -> Any:
    if name == "registry":
        return import_module("zoo_core.registry")
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"zoo_core.{module}"), name)
    raise AttributeError(f"module 'zoo_core' has no attribute {name!r}")


def __dir__() -> list[str]:
    return ["registry", *(name for names in _NAMES_BY_MODULE.values() for name in names)]
