from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from zoo_core import Architecture, Column, Examples, Ragged, Task, Tokenizer, setting
from zoo_core.files import TEXT

LABELS = ["a", "b"]


class Bytes(Tokenizer):
    tokens = tuple(map(chr, range(256)))

    def encode(self, texts):
        return Ragged.from_rows([text.encode(errors="replace") for text in texts])

    def decode(self, ids):
        return bytes(ids).decode()

    def save(self, folder):
        pass

    @classmethod
    def load(cls, folder):
        return cls()


@dataclass
class Leaning:
    label: str
    score: float


class Toy(Task):
    architectures: ClassVar = {
        "plain": Architecture("zoo_toy.network:Plain", {"batch_size": 7, "epochs": 3}),
        "exported": Architecture("zoo_toy.network:Exported", {"batch_size": 7, "epochs": 3}),
        "unexportable": Architecture("zoo_toy.network:Unexportable", {"epochs": 1}),
    }
    columns = (TEXT, Column("label", ("class",)))
    headline = "accuracy"
    tokenizer = Bytes()

    @dataclass(frozen=True)
    class Options:
        shout: bool = setting(False, "Give the label as a capital.")
        digits: int = setting(4, "Digits of the score.", minimum=0)

    @classmethod
    def record(cls, cells):
        if cells["label"] not in LABELS:
            raise ValueError(f"{cells['label']!r} is not a label.")
        return cells["text"], LABELS.index(cells["label"])

    @classmethod
    def fit(cls, records, settings):
        return cls()

    @classmethod
    def load(cls, folder, settings):
        return cls()

    def examples(self, records, training):
        texts, labels = zip(*records, strict=True)
        return Examples(ids=self.tokenizer.encode(texts), labels=np.array(labels))

    def predict(self, runner, texts, options):
        (chances,) = runner(
            "forward", ids=self.tokenizer.encode(texts).padded(np.arange(len(texts)))
        )
        labels = [label.upper() if options.shout else label for label in LABELS]
        return [Leaning(labels[p.argmax()], round(float(p.max()), options.digits)) for p in chances]

    def evaluate(self, runner, records):
        answers = self.predict(runner, [text for text, _ in records], self.Options())
        right = [a.label == LABELS[label] for a, (_, label) in zip(answers, records, strict=True)]
        return {"accuracy": sum(right) / len(right)}

    def to_text(self, answer):
        return answer.label
