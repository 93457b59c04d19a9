"""Trains the shipped title writer: python plugins/titles/recipe.py DATA WORK

DATA is the folder of corpora, and WORK takes the checkpoint and the model.
"""

from pathlib import Path

import click

import zoo_core

SOURCES = {
    "papers": "titles from DBLP, arXiv, Paper Copilot and the ACL Anthology; bibliographic lists "
    "under MIT or no stated terms; the Anthology's are CC BY 4.0, and CC BY-NC-SA 3.0 before 2016"
}
SETTINGS = {
    "epochs": 7, "optimizer": "muon", "learning_rate": 6e-3, "weight_decay": 0.15, "dropout": 0.08,
    "batch_tokens": 6144, "batch_size": None, "checks": 14, "patience": None,
}  # fmt: skip


def train(papers: Path, model: Path) -> None:
    training, validation = papers / "train.txt.xz", papers / "valid.txt.xz"
    zoo_core.train("titles", training, model, valid=validation, settings=SETTINGS, resume=True)


def write_card(papers: Path, model: Path) -> None:
    scores = zoo_core.evaluate(model, papers / "test.txt.xz")
    zoo_core.update_card(
        model,
        description="Writes new titles for computer-science papers.",
        score=f"bits_per_byte {scores['bits_per_byte']:.3f} on papers/test",
        data=SOURCES,
        command="python plugins/titles/recipe.py DATA WORK",
        metrics={"papers/test": scores},
    )


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
def main(data: Path, work: Path) -> None:
    train(data / "titles/papers", work / "model")
    write_card(data / "titles/papers", work / "model")


if __name__ == "__main__":
    main()
