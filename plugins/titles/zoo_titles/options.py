"""What a call may ask for."""

from dataclasses import dataclass

from zoo_core import ZooError, setting

MOST_WORDS = 60
MOST_INCLUDED = 8


@dataclass(frozen=True)
class Options:
    n: int = setting(10, "How many titles to write.", minimum=1, maximum=100_000)
    seed: int | None = setting(None, "The same seed gives the same titles.", minimum=0)
    temperature: float = setting(0.8, "Lower is safer, higher wilder.", minimum=0, maximum=10)
    top_k: int | None = setting(None, "Choose among this many likeliest pieces.", minimum=1)
    top_p: float = setting(
        0.95, "Choose among the likeliest pieces that add up to this.", minimum=1e-6, maximum=1
    )
    min_words: int | None = setting(None, "The fewest words.", minimum=1, maximum=MOST_WORDS)
    max_words: int | None = setting(None, "The most words.", minimum=1, maximum=MOST_WORDS)
    include: tuple[str, ...] = setting((), "A word or phrase that every title has. Repeatable.")
    score: bool = setting(False, "Rate each TEXT for how typical it is, and write nothing new.")

    def __post_init__(self) -> None:
        if (self.min_words or 1) > (self.max_words or MOST_WORDS):
            raise ZooError(f"min_words is {self.min_words}, above max_words {self.max_words}.")
        if len(self.include) > MOST_INCLUDED or any(len(each) > 100 for each in self.include):
            raise ZooError(f"include takes up to {MOST_INCLUDED} phrases of up to 100 characters.")
