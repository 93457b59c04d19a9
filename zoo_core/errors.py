"""The error that users see, and the phrases that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

_EXTRAS = {
    "train": ["torch", "onnxscript", "matplotlib", "nltk"],
    "hub": ["huggingface_hub"],
    "tables": ["openpyxl", "pyarrow"],
}


class ZooError(Exception):
    """A problem that the user can put right. The message names the cause and the cure."""


def unknown(kind: str, name: str, known: Iterable[str]) -> ZooError:
    """The error for a name that is not among `known`, with the nearest one if any is near."""
    names = sorted(known)
    if nearest := get_close_matches(name.lower(), names, n=1):
        cure = f"Did you mean {nearest[0]!r}?"
    else:
        cure = f"Choose from: {', '.join(names)}." if names else "None is available."
    return ZooError(f"There is no {kind} named {name!r}. {cure}")


def require_extra(extra: str, purpose: str) -> None:
    """Check that an extra is installed, without paying for its import."""
    if missing := [module for module in _EXTRAS[extra] if find_spec(module) is None]:
        raise ZooError(
            f"{purpose} needs {', '.join(missing)}. Install with: pip install 'zoo-core[{extra}]'"
        )
