"""Sentences inside phrases that deny them, affirm them or are merely polite. Model-labelled.

A negation far from its target is rare in the corpora, and a small network learns it only by drill.
"""

import re
from collections.abc import Iterator
from itertools import product
from random import Random

from corpora import Row

_NOT = ["don't", "do not", "can't", "cannot", "wouldn't", "couldn't", "didn't", "never"]
_VERBS = ["think", "say", "feel", "claim", "pretend", "honestly say", "agree"]
DENIALS = [
    *map(" ".join, product(["I", "We"], _NOT, _VERBS)),
    *map(" ".join, product(["Nobody", "No one", "None of us"], ["thought", "felt", "would say"])),
    *["I doubt", "It's not true", "It's hard to say", "I wish I could say", "I'm not convinced"]
    * 4,
]
AFFIRMATIONS = [
    *map(" ".join, product(["I", "We"], ["", "do", "can", "would", "must"], _VERBS[:3])),
    *["I can't deny", "There's no doubt", "Everyone thought", "It's true", "I have to admit"] * 2,
]
COURTESIES = [
    "Kindly note,",
    "Kindly advise,",
    "Kindly reply,",
    "Please help,",
    "Dear sir,",
    "Hello,",
]
_PLACE = re.compile(
    r" ((?:at|on|in|near) (?:the )?(?:[A-Z][a-z]+ ){1,2}"
    r"(?:Street|Road|Avenue|Square|Park|Hotel|Hall|House|Theatre|Church|Valley|Bay|Island|Hill))\b"
)
_SUBJECTS = ("the ", "it ", "it's ", "this ", "they ", "these ", "our ", "my ", "his ", "her ")


def in_frames(scored: list[Row], count: int, random: Random) -> Iterator[Row]:
    clauses = [
        row
        for row in scored
        if 3 <= len(row["text"].split()) <= 10
        and row["text"].lower().startswith(_SUBJECTS)
        and max(row["teacher_scores"].values()) > 0.75
        and not any(word in row["text"] for word in (",", "n't", " not ", " but ", " no "))
    ]
    denied = {
        "positive": {"negative": 0.9, "neutral": 0.1},
        "negative": {"positive": 0.55, "neutral": 0.35, "negative": 0.1},
        "neutral": {"neutral": 0.7, "negative": 0.3},
    }
    for row in random.choices(clauses, k=count):
        frames = random.choices([DENIALS, AFFIRMATIONS, COURTESIES], (5, 3, 2))[0]
        link = "" if frames is COURTESIES else random.choice(["", "that"])
        scores = denied[row["label"]] if frames is DENIALS else row["teacher_scores"]
        text = " ".join([random.choice(frames), link, row["text"]])
        yield {"text": text, "label": max(scores, key=scores.get), "teacher_scores": scores}


def at_places(scored: list[Row], prose: list[str], count: int, random: Random) -> Iterator[Row]:
    """A place's name, however grand or grim, does not change the mood of a sentence."""
    places = sorted({place for line in prose for place in _PLACE.findall(line)})
    short = [row for row in scored if len(row["text"].split()) <= 8 and row["text"].endswith(".")]
    for row in random.choices(short, k=count):
        where = " ".join(random.sample(places, random.randint(1, 2)))
        yield row | {"text": f"{row['text'].rstrip('. ')} {where}."}
