"""The sentiment plugin and the word tokenizer, beside their peers."""

import json
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import click
import fasttext
import peers
from keras_preprocessing.text import Tokenizer
from measure import (
    ZOO,
    data_argument,
    in_turns,
    print_table,
    read_rows,
    seconds,
    whole_process,
    write_lines,
)

import zoo_core
from zoo_core.text import WordTokenizer

#: The pipeline gets an even sample, as it would need an hour for all of the reviews.
SAMPLE = 100

Classify = Callable[[list[str]], object]


def trained_fasttext(rows: list[dict], folder: Path) -> Classify:
    """With the small size and the bigrams of its paper (Joulin et al. 2017)."""

    def spaced(text: str) -> str:
        for mark in ".,!?'\"()/":
            text = text.replace(mark, f" {mark} ")
        return text.lower().replace("\n", " ")

    lines = sorted((f"__label__{r['label']} {spaced(r['text'])}" for r in rows), key=hash)
    file = str(write_lines(folder / "fasttext.txt", lines))
    model = fasttext.train_supervised(file, dim=10, wordNgrams=2, epoch=15, lr=0.5, verbose=0)
    return lambda texts: model.predict([*map(spaced, texts)])[0]


def speeds(texts: list[str], pipeline: Classify, fast: Classify, folder: Path) -> dict[str, float]:
    sample, some = texts[:: len(texts) // SAMPLE], texts[:2000]

    def rate(work: Callable[[zoo_core.Pipeline], object], count: int) -> float:
        """With a new model each time, so that no word is in its cache yet."""
        models = [zoo_core.load("sentiment", "cpu") for _ in range(3)]
        return count / seconds(lambda: work(models.pop()))

    file = write_lines(folder / "texts.jsonl", [json.dumps({"text": text}) for text in texts])
    command, _ = whole_process(ZOO, "run", "sentiment", "-i", file, "--json", repeats=1)
    return {
        "the `transformers` pipeline": len(sample) / seconds(lambda: pipeline(sample), repeats=1),
        "fastText": len(texts) / seconds(lambda: fast(texts)),
        "zoo, a list": rate(lambda model: model(texts), len(texts)),
        "zoo, a call for each": rate(lambda model: list(map(model, some)), len(some)),
        "`zoo run -i`, start included": len(texts) / command,
    }


def fit_and_encode(tokenizer: Tokenizer | WordTokenizer, texts: list[str]) -> None:
    tokenizer.fit_on_texts(texts)
    tokenizer.texts_to_sequences(texts)


@click.command()
@data_argument
def main(data: Path) -> None:
    training, imdb, sst = (
        read_rows(data / f"sentiment/{name}.jsonl.xz")
        for name in ("imdb/train", "imdb/test", "sst2/test")
    )
    reviews = [row["text"] for row in training]
    theirs, ours = in_turns(
        lambda: fit_and_encode(Tokenizer(), reviews),
        lambda: fit_and_encode(WordTokenizer(), reviews),
    )
    print(f"Fit and encode: Keras {theirs:.2f} s, ours {ours:.2f} s, {theirs / ours:.1f}×\n")

    peer: dict[str, Any] = {}
    exec(peers.PIPELINE, peer)
    with TemporaryDirectory() as folder:
        fast = trained_fasttext(training, Path(folder))
        guesses = zip(fast([row["text"] for row in imdb]), imdb, strict=True)
        accuracy = fmean(guess.endswith(row["label"]) for (guess,), row in guesses)
        print(f"fastText on IMDB: {accuracy:.1%}\n")
        for name, rows in {"IMDB reviews": imdb, "SST sentences": sst}.items():
            rates = speeds([row["text"] for row in rows], peer["classify"], fast, Path(folder))
            pipeline, fastest, *_ = rates.values()
            print_table(
                ["", f"{name} a second", "× the pipeline", "× fastText"],
                [
                    [who, f"{rate:,.1f}", f"{rate / pipeline:,.0f}", f"{rate / fastest:.2f}"]
                    for who, rate in rates.items()
                ],
            )


if __name__ == "__main__":
    main()
