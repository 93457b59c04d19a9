"""Trains the shipped model, once teacher.py has filled WORK.

    python plugins/sentiment/recipe/student.py DATA WORK

It learns first from the teacher's sentences, then from labelled reviews, and last also from
unlabelled ones that it and the teacher label together. Each stage can be stopped and resumed.
"""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import click
import numpy as np
from card import write_card
from corpora import Corpora, Row, detokenized, read_rows, sentences, write_rows
from frames import at_places, in_frames
from seed_vectors import seed_vectors
from symbols import with_symbols

import zoo_core

FROM_THE_TEACHER = {
    "pretrained": False, "vocabulary": 24_000, "grams": 390_000, "token_grams": 3,
    "letter_grams": 0, "gram_focus": 1, "balance": 0, "smoothing": 0, "dropout": 0.1,
    "word_dropout": 0.05, "epochs": 4, "batch_size": None, "learning_rate": 3e-3, "checks": 6,
    "gram_gain": 10,
}  # fmt: skip
FROM_THE_LABELS = {
    "word_dropout": 0.1, "gram_gain": 2, "epochs": 1, "batch_size": None, "learning_rate": 2e-3,
    "checks": 1,
}  # fmt: skip
SCORED = ["short", "amazon", "everyday", "imdb_unlabelled"]
SHORT_SETS = ["sst5/train", "tweets/train", "cebab/train", "dynasent/train"]
VALIDATION_SETS = ["sst2/valid", "tweets/valid", "cebab/valid", "dynasent/valid", "amazon/valid"]


def imdb_split(corpora: Corpora) -> tuple[list[Row], list[Row]]:
    """A tenth of the films validate. Reviews of one film share its names, and mostly its label."""
    sides: tuple[list[Row], list[Row]] = [], []
    for row in corpora.rows("imdb/train"):
        sides[zlib.crc32(row["movie"].encode()) % 10 == 0].append(row)
    return sides


def as_scores(rows: Iterable[Row]) -> Iterator[Row]:
    """Scored rows add no n-grams, which keeps that budget for the long reviews that need it."""
    return (row | {"teacher_scores": {row["label"]: 1}} for row in rows)


def long_neutral_texts(corpora: Corpora, count: int, random: Random) -> Iterator[Row]:
    """Every long review has an opinion. Without these, length alone would rule neutral out."""
    for name, share in {"wikipedia_2021": 0.7, "peps": 0.15, "blog_18f": 0.15}.items():
        lines = corpora.prose(name)
        for start in random.sample(range(len(lines)), int(count * share)):
            yield {
                "text": " ".join(lines[start : start + random.randint(1, 6)]),
                "label": "neutral",
            }


def beside_the_reviews(
    corpora: Corpora, scored: dict[str, list[Row]], replayed: int, seed: int
) -> Iterator[Row]:
    """Short and neutral texts, so that learning long reviews costs nothing on those."""
    random = Random(seed)
    everything = [row for rows in scored.values() for row in rows]
    yield from random.sample(everything, replayed)
    yield from in_frames(everything, 15_000, random)
    yield from as_scores(row for name in SHORT_SETS for row in corpora.rows(name))
    # The tweets are positive more than twice as often as negative.
    yield from as_scores(row for row in corpora.rows("tweets/train") if row["label"] == "negative")
    yield from as_scores(with_symbols(scored["everyday"], 12_000, random))
    yield from as_scores(long_neutral_texts(corpora, 1500, random))


def joint_answers(model: zoo_core.Pipeline, texts: list[str], scored: list[Row]) -> Iterator[Row]:
    """The student reads each review whole and the teacher by sentences, so they err differently."""
    chances = np.array(
        [each.scores["positive"] for each in model(texts, labels="negative,positive")]
    )
    students = np.log((chances + 1e-4) / (1 - chances + 1e-4))
    leans = {
        r["text"]: r["teacher_scores"]["positive"] - r["teacher_scores"]["negative"] for r in scored
    }
    teachers = np.array([np.mean([leans[detokenized(s)] for s in sentences([t])]) for t in texts])
    teachers -= np.quantile(teachers, np.mean(students < 0))
    log_odds = 0.75 * (students + teachers * students.std() / teachers.std())
    for text, chance in zip(texts, (1 / (1 + np.exp(-log_odds))).tolist(), strict=True):
        scores = {"negative": round(1 - chance, 4), "positive": round(chance, 4)}
        yield {"text": text, "label": max(scores, key=scores.get), "teacher_scores": scores}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(exists=True, path_type=Path))
def main(data: Path, work: Path) -> None:
    corpora = Corpora(data)
    scored = {name: read_rows(work / "scored" / f"{name}.jsonl") for name in SCORED}
    imdb, held_out = imdb_split(corpora)
    reviews = imdb + corpora.rows("amazon/train")
    held_out += [row for name in VALIDATION_SETS for row in corpora.rows(name)]
    valid = write_rows(work / "valid.jsonl", held_out)

    def stage(name: str, *parts: Iterable[Row], **options: object) -> zoo_core.Pipeline:
        rows = write_rows(work / f"{name}.jsonl", (row for part in parts for row in part))
        return zoo_core.train("sentiment", rows, work / name, valid=valid, resume=True, **options)

    symbols = as_scores(with_symbols(scored["everyday"], 20_000, Random(0)))
    model = stage("taught", *scored.values(), symbols, vectors=seed_vectors, **FROM_THE_TEACHER)
    others = beside_the_reviews(corpora, scored, replayed=250_000, seed=1)
    model = stage("labelled", reviews, others, base=model, **FROM_THE_LABELS)
    others = beside_the_reviews(corpora, scored, replayed=600_000, seed=2)
    guessed = joint_answers(model, corpora.texts("imdb/unlabelled"), scored["imdb_unlabelled"])
    placed = at_places(scored["everyday"], corpora.prose("wikipedia_2021"), 10_000, Random(3))
    model = stage("model", reviews, others, guessed, placed, base=model, **FROM_THE_LABELS)
    write_card(model, data)


if __name__ == "__main__":
    main()
