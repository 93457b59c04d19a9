"""Finds the words whose case is not ours to change: addresses, and a writer's own capitals."""

import re
from collections.abc import Iterator

import numpy as np

from zoo_core.examples import Array
from zoo_truecase.words import Words

#: What makes a dotted name a domain or a file. Left out: `js`, `it` and others that end mere names
#: (Node.js) or start sentences.
_ENDINGS = (
    r"com org net edu gov mil info biz io ai dev app co\.[a-z]{2} uk eu de fr nl ch se dk fi pl "
    r"es pt ru cn jp kr br ca au nz tv txt md rst py rs sh rb php java kt cpp hpp cs tsx? jsx "
    r"css sql json jsonl toml ya?ml xml html? [ct]sv pdf docx? xlsx? pptx? png jpe?g gif svg "
    r"mp[34] wav zip tar gz exe dll cfg conf ini log"
).replace(" ", "|")
#: Every address holds one of these, and searching for them is many times faster than for it.
_CLUE = re.compile(rf"[/\\@.](?:(?<!\.)|(?<=www\.)|(?:{_ENDINGS})\b)", re.IGNORECASE)
_REST_OF_TOKEN = re.compile(r"\S*")
_ADDRESS = re.compile(
    rf"""
    (?<![\w.+%~$-])                                   # each starts a run, so a search is linear
    (?: [a-z][a-z0-9+.-]*+:// \S+
      | (?:www\.|mailto:) \S+
      | [\w.+%-]*+ (?:['&=][\w.+%-]++){{0,4}} @ [\w.-]+ (?::\S+)?  # e-mail, handles, git remotes
      | (?:localhost|\d++(?:\.\d++){{3}}) (?::\d++)? / \S*
      | (?<=\]\() [^\s)]++                          # the target of a Markdown link
      | (?:[a-z]:|[\w.%~$-]*+) \\ \S+                 # Windows paths
      | (?:[a-z]:|~\w*+|\.\.?|\$\w++|(?<!/)) / [\w.~$] \S*
      | [\w.-]+? \. (?:{_ENDINGS}) \b (?:[:/?\#]\S+)? (?:\.[a-z]+)*
      | [\w.-]++ / [\w.-]++ / \S*                     # too many parts for "and/or"
      | [\w.-]++ / [\w-]*+ \.[a-z]\w \S*
      | [\w-]++ (?:\.[a-z][\w-]++)++ (?::\d++)? / \S*
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
#: With this many words in capitals, a stray `McDONALD` or `1990s` does not make a line mixed-case.
_CLEARLY_SHOUTED_WORDS = 3


def words_to_rewrite(words: Words, patterns: Array, free: Array, is_settled: Array) -> Array:
    """The words that may have to change to take their patterns, and are free to.

    A settled word's pattern wins even over capitals that it came with.
    """
    capitals = words.count(words.alphabet.is_capital)
    if capitals.any() and not is_settled.all():
        free = free & (is_settled | (capitals == 0) | _in_all_caps_line(words, capitals, free))
    return np.flatnonzero(free & ((patterns != 0) | (capitals > 0)))


def _in_all_caps_line(words: Words, capitals: Array, free: Array) -> Array:
    small = words.count(words.alphabet.is_small)

    def per_line(is_such: Array) -> Array:
        return np.bincount(words.lines, is_such & free)

    in_small = per_line((small >= capitals) & (small > 0) & (small + capitals == words.lengths))
    shouted = per_line((small == 0) & (capitals > 1)) >= _CLEARLY_SHOUTED_WORDS
    return np.asarray((per_line(small > 0) == 0) | (shouted & (in_small == 0)))[words.lines]


def in_addresses(words: Words) -> Array:
    inside = np.zeros(len(words), bool)
    if spans := list(_addresses(words.text)):
        for first, last in np.searchsorted(words.in_text(words.starts), spans).tolist():
            inside[first:last] = True
    return inside


def _addresses(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while clue := _CLUE.search(text, end):
        start = clue.start()
        while start > end and not text[start - 1].isspace():
            start -= 1
        token = _REST_OF_TOKEN.match(text, start)
        assert token
        end = token.end()
        yield from (address.span() for address in _ADDRESS.finditer(text, start, end))
