"""The sentiment plugin beside its peers: python benchmarks/classifying.py DATA"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from keras_preprocessing.text import Tokenizer
from measure import ZOO, data_argument, print_table, read_lines, seconds, whole_process

import zoo_core
from zoo_core.text import WordTokenizer

PEER = """
from transformers import pipeline
its_default = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
classify = pipeline("sentiment-analysis", its_default, truncation=True)
classify("so good")
"""
#: The pipeline gets an even sample, as it would need an hour for all of the reviews.
SAMPLE = 100


def texts_in(path: Path) -> list[str]:
    return [json.loads(line)["text"] for line in read_lines(path)]


def speeds(path: Path, classify: Callable[[list[str]], object]) -> list[tuple[str, float]]:
    texts = texts_in(path)
    sample = texts[:: len(texts) // SAMPLE]

    def rate(work: Callable[[zoo_core.Pipeline], object], count: int) -> float:
        """With a new model each time, so that no word is in its cache yet."""
        models = [zoo_core.load("sentiment", "cpu") for _ in range(3)]
        return count / seconds(lambda: work(models.pop()))

    with TemporaryDirectory() as folder:
        file = Path(folder, "texts.jsonl")
        file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        command, _ = whole_process(ZOO, "run", "sentiment", "-i", file, "--json", repeats=1)
    some = texts[:2000]
    return [
        ("the `transformers` pipeline", len(sample) / seconds(lambda: classify(sample), repeats=1)),
        ("zoo, a list", rate(lambda model: model(texts), len(texts))),
        ("zoo, a call for each", rate(lambda model: list(map(model, some)), len(some))),
        ("`zoo run -i`, start included", len(texts) / command),
    ]


def fit_and_encode(tokenizer: Tokenizer | WordTokenizer, texts: list[str]) -> None:
    tokenizer.fit_on_texts(texts)
    tokenizer.texts_to_sequences(texts)


@click.command()
@data_argument
def main(data: Path) -> None:
    starts = {
        "the `transformers` pipeline": whole_process(sys.executable, "-c", PEER, repeats=3),
        "`zoo run sentiment`": whole_process(ZOO, "run", "sentiment", "so good"),
    }
    print_table(
        ["whole process, one line", "seconds", "MB"],
        [[name, f"{time:.3f}", f"{memory:.0f}"] for name, (time, memory) in starts.items()],
    )

    reviews = texts_in(data / "sentiment/imdb/train.jsonl.xz")
    theirs = seconds(lambda: fit_and_encode(Tokenizer(), reviews))
    ours = seconds(lambda: fit_and_encode(WordTokenizer(), reviews))
    print_table(
        ["fit and encode", "seconds", "× Keras"],
        [
            ["`keras-preprocessing`", f"{theirs:.2f}", "1.0"],
            ["`WordTokenizer`", f"{ours:.2f}", f"{theirs / ours:.1f}"],
        ],
    )

    peer: dict[str, Any] = {}
    exec(PEER, peer)
    for name in ("imdb/test", "sst2/test"):
        rates = speeds(data / f"sentiment/{name}.jsonl.xz", peer["classify"])
        print_table(
            [name, "texts a second", "× the pipeline"],
            [[who, f"{rate:,.1f}", f"{rate / rates[0][1]:.0f}"] for who, rate in rates],
        )


if __name__ == "__main__":
    main()
