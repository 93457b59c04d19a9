"""Fetches a model folder from the Hugging Face Hub, into the Hub's own cache."""

import re
from functools import cache
from pathlib import Path

from zoo_core.errors import ZooError, require_extra
from zoo_core.folder import CONFIG_FILE, GRAPH_SUFFIX, VITAL_SUFFIXES, ModelConfig

_ADDRESS = re.compile(r"hf://([\w.-]+/[\w.-]+)/?(?:@(\S+))?")


@cache
def fetch(address: str) -> Path:
    """Only the files that the config lists, all from one commit. Offline, the cache answers."""
    if not (parts := _ADDRESS.fullmatch(address)):
        raise ZooError(f"{address} is not of the form hf://owner/repo or hf://owner/repo@revision.")
    require_extra("hub", "A model on the Hub")
    repo, revision = parts.groups()
    if not (config_file := _download(repo, CONFIG_FILE, revision)):
        raise ZooError(f"{address} holds no zoo model: it has no {CONFIG_FILE}.")
    folder = config_file.parent  # named for its commit
    try:
        config = ModelConfig.read(folder)
    except ZooError as error:
        raise ZooError(str(error).replace(str(folder), address)) from error
    for name in config.files:
        is_missing = name.endswith(VITAL_SUFFIXES) and not _download(repo, name, folder.name)
        if is_missing and not name.endswith(GRAPH_SUFFIX):
            raise ZooError(f"{address} lacks {name}. Upload the model's whole folder.")
    return folder


def _download(repo: str, name: str, revision: str | None) -> Path | None:
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(repo, name, revision=revision))
    except errors.LocalEntryNotFoundError as error:
        raise ZooError(f"Cannot reach the Hub, and {repo} is not in its cache.") from error
    except errors.EntryNotFoundError:
        return None
    except errors.RevisionNotFoundError as error:
        raise ZooError(f"{repo} has no revision {revision!r}.") from error
    except errors.RepositoryNotFoundError as error:
        raise ZooError(f"Found no {repo} on the Hub. If it is private, `hf auth login`.") from error
    except Exception as error:  # its HTTP library's errors differ from version to version
        cause = " ".join(str(error).split())[:200]
        raise ZooError(f"Cannot download {name} from {repo}: {cause}") from error
