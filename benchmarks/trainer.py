"""The trainer beside a plain PyTorch loop: python benchmarks/trainer.py DATA NETWORK

Both get the same network, first weights, examples, mean batch, epochs and learning-rate schedule.
The plain loop uses float32, stock layers and optimizer, and rows padded to one fixed length.
"""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import click
import numpy as np
import torch
from measure import data_argument, print_table, read_lines
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset

from zoo_core import DataFile, Examples, Loss, Model, Ragged
from zoo_core.examples import IGNORED
from zoo_core.layers import classification_loss
from zoo_core.text import WordTokenizer, pad_sequences
from zoo_core.training.batches import Batches
from zoo_core.training.cluster import Cluster
from zoo_core.training.hardware import keep_freed_memory, on_device
from zoo_core.training.job import Job
from zoo_core.training.learner import Learner
from zoo_core.training.loop import Loop
from zoo_core.training.report import Report
from zoo_core.training.request import Request
from zoo_core.training.schedule import Schedule
from zoo_sentiment.classifier import Classifier, drop_words
from zoo_sentiment.pooling import dynamic_k
from zoo_sentiment.reference import DynamicCNN

ROWS = 128
CPU = Cluster(torch.device("cpu"))


@dataclass
class Trial:
    model: Model
    training: Examples
    validation: Examples
    schedule: Schedule


class LanguageModel(Model):
    def __init__(self, vocabulary: int, width: int = 250) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, width)
        self.lstm = nn.LSTM(width, width, num_layers=2, batch_first=True)
        self.predict = nn.Linear(width, vocabulary)

    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        states, _ = self.lstm(self.embedding(batch["ids"]))
        following = batch["ids"].roll(-1, 1)
        following[:, -1] = 0
        return classification_loss(
            self.predict(states), following.masked_fill(following == 0, IGNORED)
        )


class StockDCNN(Classifier):
    """`dcnn-two-conv` with the same weights and results, as stock torch layers would have it."""

    def __init__(self, ours: DynamicCNN) -> None:
        super().__init__()
        self.config, self.classify = ours.config, ours.classify
        self.embedding = nn.Embedding.from_pretrained(ours.embedding.weight, freeze=False)
        self.convolutions = nn.ModuleList()
        for layer in ours.stacks[0].convolutions:
            outputs, inputs, _, width = layer.conv.weight.shape
            stock = nn.Conv1d(inputs, outputs, width, padding=width - 1)
            stock.load_state_dict({"weight": layer.conv.weight[:, :, 0], "bias": layer.conv.bias})
            self.convolutions.append(stock)

    def forward(self, ids: Tensor, grams: Tensor) -> Tensor:
        lengths = tokens = (ids != 0).sum(1)
        states = self.embedding(ids) * (ids != 0).unsqueeze(-1)
        states = drop_words(states, self.config.word_dropout, self.training).mT
        for layer, convolution in enumerate(self.convolutions, 1):
            states, lengths = convolution(states), lengths + convolution.padding[0]
            k = dynamic_k(tokens, layer, 2, self.config.least_k[layer - 1])
            padding = torch.arange(states.shape[-1]) >= lengths[:, None, None]
            places = states.masked_fill(padding, -torch.inf).topk(int(k.max())).indices
            surplus = torch.arange(places.shape[-1]) >= k[:, None, None]
            places = places.masked_fill(surplus, states.shape[-1] - 1).sort().values
            states, lengths = states.gather(-1, places).relu() * ~surplus, k
        logit = self.classify(F.dropout(states.mT.flatten(1), self.config.dropout, self.training))
        return F.pad(logit, (1, 0)).unsqueeze(1)


def convolutional(data: Path, epochs: int) -> Trial:
    files = [DataFile(data / "sentiment/imdb/train.jsonl.xz")]
    job = Job.prepare(Request.checked("sentiment", files, None, "dcnn-two-conv"))
    return Trial(job.model, job.training, job.validation, replace(job.schedule, epochs=epochs))


def recurrent(data: Path, epochs: int) -> Trial:
    titles = read_lines(data / "titles/papers/train.txt.xz")[::20]
    tokenizer = WordTokenizer(2000, oov_token="<unk>")
    tokenizer.fit_on_texts(titles)
    rows = [row[:30] for row in tokenizer.texts_to_sequences(titles)]
    validation = Examples(ids=Ragged.from_rows(rows[::10]))
    del rows[::10]
    tokens = ROWS * sum(map(len, rows)) // len(rows)
    schedule = Schedule(epochs=epochs, batch_tokens=tokens, learning_rate=5e-3)
    return Trial(LanguageModel(2000), Examples(ids=Ragged.from_rows(rows)), validation, schedule)


def plain_loop(trial: Trial, model: Model) -> None:
    schedule = trial.schedule
    columns = {
        name: pad_sequences(list(field), padding="post", dtype=np.int64)
        if isinstance(field, Ragged)
        else field
        for name, field in trial.training.fields.items()
    }
    dataset = TensorDataset(*map(torch.from_numpy, columns.values()))
    loader = DataLoader(dataset, schedule.batch_size or ROWS, shuffle=True)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1, weight_decay=schedule.weight_decay)
    steps = schedule.epochs * len(loader)
    rates = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda i: schedule.rate((i + 0.5) / steps))
    for _ in range(schedule.epochs):
        for batch in loader:
            loss = model.loss(dict(zip(columns, batch, strict=True)))
            (loss.total / loss.predictions).backward()
            nn.utils.clip_grad_norm_(model.parameters(), schedule.clip)
            optimizer.step()
            optimizer.zero_grad()
            rates.step()


def zoo_loop(trial: Trial, model: Model, precision: str) -> None:
    keep_freed_memory()
    schedule = replace(trial.schedule, precision=precision)
    learner, batches = Learner(model, schedule, CPU), Batches(trial.training, schedule, CPU)
    with TemporaryDirectory() as folder:
        Loop(learner, batches, None, schedule, CPU, Report(quiet=True), {}, Path(folder, "c")).run()


NETWORKS = {"dcnn-two-conv": convolutional, "lstm": recurrent}


@click.command()
@data_argument
@click.argument("network", type=click.Choice(list(NETWORKS)))
@click.option("--epochs", default=3)
def main(data: Path, network: str, epochs: int) -> None:
    torch.manual_seed(0)
    trial = NETWORKS[network](data, epochs)
    # The plain loops go first, as the trainer's allocator settings last for the whole process.
    loops = {
        "plain": plain_loop,
        "plain, with the zoo's layers": plain_loop,
        "zoo, held to float32": partial(zoo_loop, precision="float32"),
        "zoo": partial(zoo_loop, precision="auto"),
    }
    rows, speeds = [], []
    for name, loop in loops.items():
        model = copy.deepcopy(trial.model)
        if isinstance(model, DynamicCNN):
            model = StockDCNN(model) if name == "plain" else model
        elif "layers" in name:  # the LSTM has only stock ones
            continue
        start = perf_counter()
        loop(trial, model)
        speeds.append(epochs * len(trial.training) / (perf_counter() - start))
        batches = on_device(Batches(trial.validation, trial.schedule, CPU).in_order(), CPU.device)
        loss, accuracy = Learner(model, trial.schedule, CPU).measure(batches)
        ratio = speeds[-1] / speeds[0]
        rows.append([name, f"{speeds[-1]:,.0f}", f"{ratio:.1f}", f"{loss:.3f}", f"{accuracy:.1%}"])
    print_table(["loop", "examples a second", "× plain", "valid loss", "valid accuracy"], rows)


if __name__ == "__main__":
    main()
