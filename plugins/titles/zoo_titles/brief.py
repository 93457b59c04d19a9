"""What each title for one prefix must be like, and the check that it is."""

import re
from dataclasses import dataclass
from typing import Self

from zoo_core import ZooError
from zoo_core.decoding import awaited_marks, stutters
from zoo_core.decoding.flaws import STRAY
from zoo_core.text import tidy
from zoo_titles.options import Options

LONGEST_PREFIX = 1000
#: With no bound given, a title may run this far past what it is told to hold.
_SPARE_WORDS = 12


@dataclass(frozen=True)
class Brief:
    prefix: str
    #: Those of the words to include that the prefix lacks.
    wanted: tuple[str, ...]
    fewest: int
    most: int
    #: Whether the user chose the length, and so the network should plan for it.
    is_bounded: bool

    @classmethod
    def of(cls, text: str, options: Options, usual_words: tuple[int, int]) -> Self:
        if len(text) > LONGEST_PREFIX:
            raise ZooError(f"A prefix may have {LONGEST_PREFIX:,} characters, not {len(text):,}.")
        prefix = tidy(text) + " " * (text.endswith(" ") and not text.isspace())
        phrases = {each.casefold(): each for each in map(tidy, options.include)}.values()
        wanted = tuple(each for each in phrases if not _holds(prefix, each))
        given = len(" ".join([prefix, *wanted]).split())
        most = options.max_words or max(
            usual_words[1], given + _SPARE_WORDS, options.min_words or 0
        )
        if given > most:
            raise ZooError(
                f"The prefix and included words make {given} words; max_words is {most}."
            )
        fewest = max(options.min_words or min(usual_words[0], most), given)
        return cls(prefix, wanted, fewest, most, bool(options.min_words or options.max_words))

    def closed(self, title: str) -> str:
        """A bracket or quote that the user opened, and the network forgot, closes at the end."""
        if not awaited_marks(self.prefix):
            return title
        return title + "".join(reversed(awaited_marks(title))).replace(STRAY, "")

    def flaw(self, title: str) -> str | None:
        """Why a draft will not do, in words that follow a count of drafts."""
        added = title[len(self.prefix) :]
        if not self.fewest <= len(title.split()) <= self.most:
            return f"had too few or too many words, for bounds of {self.fewest} and {self.most}"
        if not added.isprintable() or _GARBLED.search(added):
            return "were garbled"
        if not all(_holds(title, each) for each in self.wanted):
            return "lacked a word to include"
        if awaited_marks(title) != [STRAY] * awaited_marks(self.prefix).count(STRAY):
            return "left a bracket or quote open"
        if stutters(title, after=len(self.prefix)):
            return "stuttered"
        return None


#: Broken characters, stray spaces, an end in mid-phrase, and the TeX that titles get scraped with.
_GARBLED = re.compile(r"\ufffd|  |[ ,:;-]$|[\\{}]")


def _holds(title: str, phrase: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(phrase.casefold())}(?!\w)", title.casefold()))
