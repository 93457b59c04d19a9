"""Trains the shipped chat model: python plugins/chat/recipe.py DATA WORK

DATA is the folder of corpora, and WORK takes the cleaned sets, the checkpoints and the models.
The first stage reads every set once, for its English. The second reads only everyday talk, so that
the model does not answer like a film's villain or a booking line.
"""

import json
import lzma
import re
from itertools import groupby
from pathlib import Path

import click

import zoo_core

EVERYDAY = {
    "selfdialogue": "Self-dialogue Corpus, Fainberg et al.; BSD 3-Clause",
    "topicalchat": "part of Amazon's Topical-Chat; CDLA-Sharing 1.0",
    "synthetic_persona": "part of Synthetic-Persona-Chat, Jandaghi et al., written by a language "
    "model; CC BY 4.0",
    "smalltalk_friendly": "Microsoft's chit-chat set; MIT",
}
FIRST_STAGE_ONLY = {
    "cornell": "Cornell Movie-Dialogs, Danescu-Niculescu-Mizil and Lee 2011; none stated",
    "sgd": "part of Google's Schema-Guided Dialogue; CC BY-SA 4.0",
    "taskmaster4_coffee": "part of Google's Taskmaster-4; CC BY 4.0",
}
TESTS = ["selfdialogue", "topicalchat", "synthetic_persona"]
SHARED = {"optimizer": "muon", "learning_rate": 4e-3, "weight_decay": 0.1, "patience": None}
FIRST = SHARED | {"epochs": 1, "decay": 0, "dropout": 0, "checks": 1, "batch_tokens": 6144}
SECOND = SHARED | {"epochs": 2, "decay": 1, "dropout": 0.05, "checks": 4, "batch_tokens": 6144}

PROFANE = re.compile(
    r"fuck|shit|bitch|\b(?:god ?)?dam[nm]|\b(?:bad|dumb|jack|smart)?ass(?:es|holes?)?\b|\bf\*+"
    r"|\b(?:cunt|bastard|whore|slut|dick(?:head)?|cock(?:sucker)?|puss(?:y|ie)|prick|tit|twat|douche"
    r"(?:bag)?|nigg(?:er|a)|fag(?:got)?|dyke|retard(?:ed)?|spic|kike|chink|crap(?:py)?|piss(?:ed|ing)?"
    r"|porn|wtf|hell)s?\b",
    re.IGNORECASE,
)
#: Blanks that were never filled in, such as `[name]`; markup; addresses; and broken characters.
UNFINISHED = re.compile(
    r"[][<>{}\ufffd]|\([^)]*\b(?:name|user|person|insert)\b|\buser ?[12]\b|https?:|â€",
    re.IGNORECASE,
)


def cleaned(corpus: Path, work: Path) -> Path:
    """The training set with each conversation cut in two wherever a turn is left out."""
    lines = []
    for line in lzma.decompress((corpus / "train.jsonl.xz").read_bytes()).splitlines():
        turns = json.loads(line)["turns"]
        for is_bad, run in groupby(
            turns, lambda t: bool(PROFANE.search(t) or UNFINISHED.search(t))
        ):
            if not is_bad and len(kept := list(run)) > 1:
                lines.append(json.dumps({"turns": kept}) + "\n")
    path = work / f"{corpus.name}.jsonl"
    path.write_text("".join(lines))
    return path


def train(corpora: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    everyday = [cleaned(corpora / name, work) for name in EVERYDAY]
    others = [cleaned(corpora / name, work) for name in FIRST_STAGE_ONLY]
    valid = [corpora / name / "valid.jsonl.xz" for name in TESTS]
    first, model = work / "first", work / "model"
    zoo_core.train("chat", everyday + others, first, valid=valid, settings=FIRST, resume=True)
    zoo_core.train("chat", everyday, model, base=first, valid=valid, settings=SECOND, resume=True)


def write_card(corpora: Path, model: Path) -> None:
    scores = {
        f"{name}/test": zoo_core.evaluate(model, corpora / name / "test.jsonl.xz") for name in TESTS
    }
    bits = scores["selfdialogue/test"]["bits_per_byte"]
    zoo_core.update_card(
        model,
        description="Makes small talk in English. It knows no facts.",
        score=f"bits_per_byte {bits:.3f} on selfdialogue/test",
        data=EVERYDAY | FIRST_STAGE_ONLY,
        command="python plugins/chat/recipe.py DATA WORK",
        metrics=scores,
    )


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
def main(data: Path, work: Path) -> None:
    train(data / "chat", work)
    write_card(data / "chat", work / "model")


if __name__ == "__main__":
    main()
