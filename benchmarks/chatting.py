"""The chat plugin: python benchmarks/chatting.py speed|replies|retrieval|reference DATA [WORK]"""

import json
import random
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import click
from measure import (
    data_argument,
    in_turns,
    print_table,
    read_lines,
    read_rows,
    seconds,
    work_argument,
    write_lines,
)

import zoo_core

PEER = "HuggingFaceTB/SmolLM2-135M"
TOKENS = 16


def write_pairs(path: Path, pairs) -> Path:
    return write_lines(path, [json.dumps({"turns": pair}) for pair in pairs])


def true_and_shuffled(model: zoo_core.Pipeline, pairs: list, work: Path) -> list[dict]:
    prompts = random.Random(0).sample([prompt for prompt, _ in pairs], len(pairs))
    shuffled = zip(prompts, (reply for _, reply in pairs), strict=True)
    return [zoo_core.evaluate(model, write_pairs(work / "p.jsonl", p)) for p in (pairs, shuffled)]


@click.group()
def main() -> None:
    pass


@main.command()
@data_argument
def speed(data: Path) -> None:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    talks = [row["turns"] for row in read_rows(data / "chat/selfdialogue/test.jsonl.xz")]
    chat = zoo_core.load("chat", "cpu")
    tokenizer, peer = (
        AutoTokenizer.from_pretrained(PEER),
        AutoModelForCausalLM.from_pretrained(PEER),
    )

    def peers_reply(turns: list[str]) -> None:
        inputs = tokenizer("\n".join(turns) + "\n", return_tensors="pt")
        peer.generate(**inputs, min_new_tokens=TOKENS, max_new_tokens=TOKENS, pad_token_id=0)

    def full_length_reply(turns: list[str]) -> None:
        """With the end mark ruled out, every draft runs to the limit, and one token past it."""

        def runner(function, **inputs):
            outputs = chat.runner(function, **inputs)
            if function == "step":
                outputs[0][:, zoo_core.text.cased.END_PIECE] = -1e4
            return outputs

        options = chat.options({"history": turns[:-1], "max_tokens": TOKENS - 1})
        chat.task.predict(runner, turns[-1:], options)

    def usual_reply(turns: list[str]) -> None:
        chat(turns[-1], history=turns[:-1])

    def typical(reply, turns: int, run: list[list[str]]) -> float:
        return median(seconds(partial(reply, each[:turns]), 1) for each in run)

    table, counts = [], {peers_reply: 3, full_length_reply: 30, usual_reply: 30}
    for turns in (1, 7):
        # In alternating runs, so that all share any drift and each has its weights in the cache.
        times = [
            [typical(reply, turns, talks[start : start + n]) for reply, n in counts.items()]
            for start in range(0, 150, 30)
        ]
        theirs, ours, usual = (1000 * median(each) for each in zip(*times, strict=True))
        table.append([str(turns), *(f"{x:.1f}" for x in (theirs, ours, theirs / ours, usual))])
    print_table(["turns read", "SmolLM2, ms", "zoo, ms", "×", "zoo at any length, ms"], table)


@main.command()
@data_argument
@work_argument
def replies(data: Path, work: Path) -> None:
    talks = [row["turns"] for row in read_rows(data / "chat/selfdialogue/test.jsonl.xz")]
    pairs = [turns[place % (len(turns) - 1) :][:2] for place, turns in enumerate(talks)]
    chat, table = zoo_core.load("chat", "cpu"), []
    for decoding in ("sample", "beam", "greedy"):
        said = Counter(chat([prompt for prompt, _ in pairs], decoding=decoding))
        ((commonest, count),) = said.most_common(1)
        table.append([decoding, commonest, f"{count / len(pairs):.1%}", str(len(said))])
    print_table(["decoding", "commonest reply", "its share", "distinct replies"], table)
    print("True prompts, then shuffled:", *true_and_shuffled(chat, pairs, work))


@main.command()
@data_argument
@work_argument
def retrieval(data: Path, work: Path) -> None:
    train = partial(zoo_core.train, "chat", out=work / "bot", arch="retrieval", overwrite=True)
    table = []
    for corpus, tests in [
        ("chat/smalltalk_friendly", ["test"]),
        ("sentiment/clinc150", ["test", "oos_test"]),
    ]:
        start = perf_counter()
        bot = train(data / corpus / "train.jsonl.xz")
        took = f"{perf_counter() - start:.0f}"
        for name in tests:
            scores = zoo_core.evaluate(bot, data / corpus / f"{name}.jsonl.xz")
            rates = [f"{scores[key]:.1%}" for key in ("accuracy", "fallback_rate")]
            table.append([f"{corpus}/{name}", *rates, took])
    print_table(["test file", "right", "fallback", "seconds to train"], table)

    titles, bots = read_lines(data / "titles/papers/train.txt.xz")[:10_000], {}
    for count in (100, 10_000):
        stored = ((title, f"Answer {number}") for number, title in enumerate(titles[:count]))
        bots[count] = train(write_pairs(work / "stored.jsonl", stored), out=work / f"bot-{count}")
    asked = [" ".join(title.split()[1:]) for title in titles[:100]]
    times = [in_turns(*(partial(bot, question) for bot in bots.values())) for question in asked]
    table = []
    for (count, bot), own in zip(bots.items(), zip(*times, strict=True), strict=True):
        right = sum(reply == f"Answer {number}" for number, reply in enumerate(bot(asked)))
        table.append([f"{count:,}", f"{1000 * median(own):.2f}", f"{right}%"])
    print_table(["stored answers", "ms a reply", "right"], table)


@main.command()
@data_argument
@work_argument
def reference(data: Path, work: Path) -> None:
    cornell = data / "chat/cornell"
    options = {"arch": "seq2seq", "valid": cornell / "valid.jsonl.xz", "resume": True}
    model = zoo_core.train("chat", cornell / "train.jsonl.xz", work / "seq2seq", **options)
    training, test = (
        [row["turns"] for row in read_rows(cornell / f"{name}.jsonl.xz")]
        for name in ("train", "test")
    )
    scores = [
        zoo_core.evaluate(model, write_pairs(work / "p.jsonl", training[::30])),
        *true_and_shuffled(model, test, work),
    ]
    names = ["every 30th training pair", "test", "test, prompts shuffled"]
    print_table(
        ["pairs", "perplexity", "unknown words"],
        [
            [name, f"{each['perplexity']:.1f}", f"{each['unknown_rate']:.1%}"]
            for name, each in zip(names, scores, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
