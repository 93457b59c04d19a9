"""Examples with emoji and emoticons, which the teacher cannot read and the corpora barely hold.

The lists are model-labelled.
"""

from collections.abc import Iterator
from random import Random

from corpora import Row

EMOJI = {
    "positive": "😀😃😄😁😆😂🤣😊🙂☺😇🥰😍🤩😘😚😋😎🥳🤗😻😸❤🧡💛💚💙💜💕💖"
    "💗💓💞♥👍👏🙌👌🤘💪🎉🎊✨🌟💯🔥🏆🥇✅😌😉",
    "negative": "😡😠🤬👿😤😒🙄😞😔😟😕🙁☹😣😖😫😩😢😭😥😓😰😨😱🤢🤮😾😿💔👎"
    "🖕💩🤦🤡😑😬❌🚫🗑🥱😧😦",
    "neutral": "📦📅📍📞📧📎📄📷🚗🚌🚆✈🏠🏢⏰🕒➡👉👇🔗🍎🥕☕🌍🔑💻📱🛒",
}
EMOTICONS = {
    "positive": ":) :-) :D :-D =) =D ;) ;-) :] (: ^_^ ^^ <3 xD :)) \\o/ :') :-))",
    "negative": ":( :-( :'( :[ ): >:( :/ :-/ -_- </3 :(( T_T ;( =( D: :-(( >.< ;_;",
    "neutral": "",
}


def with_symbols(scored: list[Row], count: int, random: Random) -> Iterator[Row]:
    """A symbol sets the label of a plain text, and leaves that of a text it agrees with."""
    sure = {
        label: [row["text"] for row in scored if row["teacher_scores"][label] > 0.8]
        for label in EMOJI
    }
    for _ in range(count):
        label = random.choices(list(EMOJI), (3, 3, 1))[0]
        if EMOTICONS[label] and random.random() < 0.35:
            symbol = " " + random.choice(EMOTICONS[label].split())
        else:
            symbol = random.choice(["", " "]) + random.choice(EMOJI[label]) * random.choice(
                [1, 1, 2, 3]
            )
        text_label = random.choice(["neutral", "neutral", label])
        if label == "neutral":  # it changes nothing
            label = text_label = random.choice(list(EMOJI))
        words = random.choice(sure[text_label]).rstrip(". ").split()
        if text_label == "neutral":
            words = words[: random.randint(0, 16)]
        text = " ".join(words)
        text = f"{symbol} {text}" if random.random() < 0.15 else text + symbol
        yield {"text": text.strip(), "label": label}
