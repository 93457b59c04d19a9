"""Fine-tunes a transformer, and has it score sentences for the student to learn from.

python plugins/sentiment/recipe/teacher.py DATA WORK
"""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import click
import torch
from corpora import Corpora, Row, detokenized, sentences, write_rows
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from zoo_core.training.hardware import keep_freed_memory, uses_bfloat16

PRETRAINED = "intfloat/e5-small-v2"
LABELS = ["negative", "neutral", "positive"]
#: Each set that the teacher learns from: the most rows to take, and their greatest length.
LESSONS = [
    ("sst5/train", None, 400), ("sst2/train", None, 400), ("sst5/train_phrases", 20_000, 400),
    ("sst2/train_phrases", 20_000, 400), ("tweets/train", 26_000, 400), ("cebab/train", None, 400),
    ("dynasent/train", None, 400), ("dynasent/train", None, 400), ("goemotions/train", 8000, 400),
    ("amazon/train", 12_000, 400), ("yelp_sentences/train", 8000, 400), ("imdb/train", None, 500),
]  # fmt: skip
SHORT_TEXTS = [
    "sst5/train", "sst2/train_phrases", "tweets/train", "cebab/train", "dynasent/train",
    "goemotions/train", "yelp_sentences/train",
]  # fmt: skip

random = Random(0)


class Teacher:
    """It is trained here, not by the zoo's trainer, as it is no zoo model and is never shipped."""

    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(PRETRAINED)
        self.network = AutoModelForSequenceClassification.from_pretrained(
            PRETRAINED,
            num_labels=len(LABELS),
            attn_implementation="eager",  # its backward pass is the faster one on a CPU
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.0,
        )
        self.bfloat16 = uses_bfloat16("auto", torch.device("cpu"))

    def learn(self, rows: list[Row]) -> None:
        network = self.network
        labels = torch.tensor([LABELS.index(row["label"]) for row in rows])
        # A set with two labels says nothing about neutral, so that logit is left out of its loss.
        barred = torch.tensor([[0, 0 if row["has_neutral"] else -30.0, 0] for row in rows])
        batches = list(self._batches([detokenized(row["text"]) for row in rows], tokens=1200))
        random.shuffle(batches)
        network.bert.embeddings.requires_grad_(False)
        head = {"params": network.classifier.parameters(), "lr": 1e-3}
        body = {"params": network.bert.encoder.parameters(), "lr": 8e-5}
        optimizer = torch.optim.AdamW([body, head], fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 150, 1 - step / len(batches))
        )
        with click.progressbar(batches, label="Fine-tuning") as progress:
            for places, ids in progress:
                with torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16):
                    logits = self._logits(ids) + barred[places]
                (F.cross_entropy(logits, labels[places], reduction="sum") / 50).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
        network.eval().to(torch.bfloat16 if self.bfloat16 else torch.float32)
        network.set_attn_implementation("sdpa")

    @torch.inference_mode()
    def score(self, texts: list[str]) -> Iterator[Row]:
        chances = torch.zeros(len(texts), len(LABELS))
        for places, ids in self._batches(texts, tokens=2048):
            chances[places] = self._logits(ids).softmax(-1)
        for text, row in zip(texts, chances.tolist(), strict=True):
            scores = {label: round(chance, 4) for label, chance in zip(LABELS, row, strict=True)}
            yield {"text": text, "label": max(LABELS, key=scores.get), "teacher_scores": scores}

    def _batches(self, texts: list[str], tokens: int) -> Iterator[tuple[list[int], Tensor]]:
        ids = self.tokenizer(texts, truncation=True, max_length=128)["input_ids"]
        order = sorted(range(len(ids)), key=lambda place: (-len(ids[place]), random.random()))
        start = 0
        while start < len(order):
            width = len(ids[order[start]])
            places = order[start : start + max(1, tokens // width)]
            start += len(places)
            yield places, torch.tensor([ids[i] + [0] * (width - len(ids[i])) for i in places])

    def _logits(self, ids: Tensor) -> Tensor:
        mask = ids != 0
        states = self.network.bert(input_ids=ids, attention_mask=mask).last_hidden_state
        mean = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return self.network.classifier(mean).float()


def lessons(corpora: Corpora) -> Iterator[Row]:
    for name, most, longest in LESSONS:
        rows = [row for row in corpora.rows(name) if len(row["text"]) <= longest]
        has_neutral = any(row["label"] == "neutral" for row in rows)
        for row in random.sample(rows, min(len(rows), most or len(rows))):
            yield row | {"has_neutral": has_neutral}


def texts_to_score(corpora: Corpora) -> dict[str, list[str]]:
    talk = [turn for row in corpora.rows("selfdialogue/train", "chat") for turn in row["turns"]]
    return {
        "short": corpora.texts(*SHORT_TEXTS),
        "amazon": sentences(corpora.texts("amazon/train")),
        "everyday": random.sample(corpora.prose("tatoeba"), 60_000)
        + random.sample(corpora.prose("wmt_news"), 15_000)
        + random.sample(talk, 50_000),
        "imdb_unlabelled": sentences(corpora.texts("imdb/unlabelled")),
    }


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
def main(data: Path, work: Path) -> None:
    keep_freed_memory()
    torch.manual_seed(0)
    corpora, teacher = Corpora(data), Teacher()
    teacher.learn(list(lessons(corpora)))
    (work / "scored").mkdir(parents=True, exist_ok=True)
    for name, texts in texts_to_score(corpora).items():
        distinct = list(dict.fromkeys(map(detokenized, texts)))
        click.echo(f"Scoring {len(distinct):,} texts of {name}")
        write_rows(work / "scored" / f"{name}.jsonl", teacher.score(distinct))


if __name__ == "__main__":
    main()
