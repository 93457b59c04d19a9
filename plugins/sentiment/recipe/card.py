"""Completes the shipped model's card with its sources and its test scores."""

from pathlib import Path

import zoo_core

SOURCES = {
    "IMDB reviews": "labelled by Maas et al. 2011; none stated",
    "Stanford Sentiment Treebank": "labelled by Socher et al. 2013; none stated",
    "Amazon reviews": "Ke et al. 2020; none stated",
    "SemEval and TweetEval tweets": "Barbieri et al. 2020; none stated, Twitter's may apply",
    "CEBaB": "labelled by Abraham et al. 2022; CC BY 4.0",
    "DynaSent": "labelled by Potts et al. 2021; CC BY 4.0",
    "GoEmotions": "labelled by Demszky et al. 2020; CC BY 4.0",
    "Yelp sentences": "Shen et al. 2017; none stated",
    "Tatoeba and WMT news, model-labelled": "their contributors; none stated",
    "Self-dialogue, model-labelled": "Fainberg et al.; BSD 3-Clause",
    "Wikipedia, PEPs and the 18F blog, taken as neutral": "CC BY-SA; public domain; CC0",
    "emoji, emoticon and negation drills": "model-written and model-labelled",
    "intfloat/e5-small-v2, fine-tuned as the teacher": "MIT",
    "sentence-transformers/all-MiniLM-L6-v2, for the first embeddings": "Apache 2.0",
}
POLARITY_TESTS = ["films", "products", "restaurants", "tweets", "adversarial"]
TESTS = ["imdb/test", *(f"polarity_tests/{name}" for name in POLARITY_TESTS), "tweets/test"]


def write_card(model: zoo_core.Pipeline, data: Path) -> None:
    scores = {}
    for name in TESTS:
        scored = zoo_core.evaluate(model, data / f"sentiment/{name}.jsonl.xz")
        scores[name] = {key: value for key, value in scored.items() if isinstance(value, float)}
    zoo_core.update_card(
        model.folder,
        description="Tells positive, neutral and negative English text apart.",
        score=f"accuracy {scores['imdb/test']['accuracy']:.3f} on imdb/test",
        data=SOURCES,
        command="\n".join(
            f"python plugins/sentiment/recipe/{step}.py DATA WORK"
            for step in ("teacher", "student")
        ),
        metrics=scores,
        limits=f"{model.task.limits} It often misses sarcasm and implied complaints.",
    )
