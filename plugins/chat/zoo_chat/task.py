"""The chat task, of which each architecture has its own kind."""

import logging
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, Self

from zoo_chat import conversation
from zoo_chat.architectures import ARCHITECTURES, suggested_settings
from zoo_chat.conversation import Turns
from zoo_core import Task, setting

log = logging.getLogger(__name__)

_KINDS = {
    "subwords": "zoo_chat.talker:Talker",
    "words": "zoo_chat.classic:ClassicTalker",
    "answers": "zoo_chat.retriever:Retriever",
}


@dataclass(frozen=True)
class Settings:
    replies_in: Literal["subwords", "words", "answers"] = setting(
        "subwords", "What a reply is made of. It follows from the architecture."
    )
    vocabulary: int = setting(8192, "The most pieces or words.", minimum=5, maximum=200_000)


@dataclass(frozen=True)
class Options:
    history: tuple[str, ...] = setting((), "An earlier turn. Repeat it, in order.", commas=False)
    decoding: Literal["sample", "beam", "greedy"] | None = setting(
        None, "How to draft a reply. By default sample, or greedy for seq2seq."
    )
    drafts: int = setting(4, "Samples or beams to choose among.", minimum=1, maximum=64)
    temperature: float = setting(0.7, "Lower is safer, higher wilder.", minimum=0, maximum=10)
    top_k: int | None = setting(None, "Choose among this many likeliest pieces.", minimum=1)
    top_p: float = setting(
        0.9, "Choose among the likeliest pieces that add up to this.", minimum=1e-6, maximum=1
    )
    max_tokens: int = setting(48, "The longest reply.", minimum=1, maximum=256)
    seed: int = setting(0, "Another seed gives other replies.", minimum=0)
    threshold: float = setting(
        0.5, "For retrieval: the least confidence that is answered.", minimum=0, maximum=1
    )
    fallback: str = setting("Sorry, I don't have an answer to that.", "Said when nothing fits.")


class Reply(str):
    """A string that also says how sure the model was, from 0 to 1."""

    score: float
    is_fallback: bool

    def __new__(cls, text: str, score: float = 0.0, is_fallback: bool = False) -> Self:
        reply = super().__new__(cls, text)
        reply.score, reply.is_fallback = round(score, 4), is_fallback
        return reply


class Chat(Task[Turns, Reply]):
    """`fit` and `load` give the kind that the settings call for."""

    architectures = ARCHITECTURES
    columns = conversation.COLUMNS
    sample = Path(__file__).with_name("sample.csv")
    headline = "bits_per_byte"
    Settings = Settings
    Options = Options

    @classmethod
    def record(cls, cells: Mapping[str, Any]) -> Turns:
        return tuple(unicodedata.normalize("NFC", turn) for turn in conversation.turns_of(cells))

    @classmethod
    def stratum(cls, record: Turns, settings: Any) -> Turns | None:
        """Validation must never take the only question that leads to a stored answer."""
        return record[1::2] if settings.replies_in == "answers" else None

    @classmethod
    def suggest(cls, records: Sequence[Turns], arch: str, fine_tuning: bool) -> dict[str, Any]:
        answers = len({each[-1] for each in records})
        is_pairs = all(len(each) == 2 for each in records)
        if arch != "retrieval" and is_pairs and 0 < 2 * answers <= len(records):
            log.warning(
                f"These are {len(records):,} questions to only {answers:,} answers. With --arch "
                "retrieval the bot gives those answers word for word, and never invents one."
            )
        return suggested_settings(records, arch, fine_tuning)

    @classmethod
    def fit(cls, records: Sequence[Turns], settings: Any) -> Self:
        task: Self = resolve_name(_KINDS[settings.replies_in]).fit(records, settings)
        return task

    @classmethod
    def load(cls, folder: Path, settings: Any) -> Self:
        task: Self = resolve_name(_KINDS[settings.replies_in]).load(folder, settings)
        return task

    def effort(self, options: Any) -> int:
        return int(2 + options.drafts * options.max_tokens // 48)

    def to_json(self, answer: Reply) -> dict[str, Any]:
        return {"text": str(answer), "score": answer.score, "fallback": answer.is_fallback}

    def to_text(self, answer: Reply) -> str:
        return " ".join(answer.splitlines())
