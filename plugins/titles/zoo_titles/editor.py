"""Asks for drafts until enough have passed, or until it is plain that they will not."""

import logging
import math
from collections import Counter

import numpy as np

from zoo_core import ZooError
from zoo_core.threads import in_parallel
from zoo_titles.brief import Brief
from zoo_titles.drafting import Drafter
from zoo_titles.fingerprints import Fingerprints, essence
from zoo_titles.options import Options

log = logging.getLogger(__name__)

#: The work is bounded in drafts and not in seconds, so that a seed means the same on any machine.
DRAFTS_A_TITLE, SPARE_DRAFTS = 10, 1000
_BATCH_ROWS, _ROUND_ROWS = 256, 4096


def choose_titles(
    drafter: Drafter, brief: Brief, seen: Fingerprints, options: Options
) -> list[str]:
    seeds = np.random.SeedSequence(options.seed)
    titles: dict[str, str] = {}
    flaws: Counter[str] = Counter()
    drafted = last_success = 0

    def draft(batch: tuple[int, np.random.SeedSequence]) -> list[tuple[str, str | None]]:
        drafts = drafter.drafts(batch[0], np.random.default_rng(batch[1]), options)
        return [_judged(each, brief, seen) for each in drafts]

    while (missing := options.n - len(titles)) > 0:
        left = min(DRAFTS_A_TITLE * options.n, last_success) + SPARE_DRAFTS - drafted
        if left <= 0:
            _report_shortfall(len(titles), options.n, drafted, flaws)
            break
        needed = math.ceil(1.15 * missing * (drafted + 1) / (len(titles) + 1)) + 2
        sizes = _batch_sizes(min(needed, _ROUND_ROWS, left + 2 * missing))
        for batch in in_parallel(draft, list(zip(sizes, seeds.spawn(len(sizes)), strict=True))):
            for title, flaw in batch:
                drafted += 1
                key = essence(title)
                if flaw or key in titles:
                    flaws[flaw or "repeated an earlier one"] += 1
                else:
                    titles[key], last_success = title, drafted
    return list(titles.values())[: options.n]


def _judged(draft: str | None, brief: Brief, seen: Fingerprints) -> tuple[str, str | None]:
    if draft is None:
        return "", "did not end"
    title = brief.closed(draft)
    return title, brief.flaw(title) or ("copied a training title" if title in seen else None)


def _batch_sizes(rows: int) -> list[int]:
    """An even number of batches, to keep two cores busy, unless there is little to divide."""
    count = 2 * math.ceil(rows / (2 * _BATCH_ROWS)) if rows > 32 else 1
    return [math.ceil(rows / count)] * count


def _report_shortfall(found: int, wanted: int, drafted: int, flaws: Counter[str]) -> None:
    causes = ", ".join(f"{count:,} {flaw}" for flaw, count in flaws.most_common(3))
    message = (
        f"Only {found:,} of {wanted:,} titles were possible. Of {drafted:,} drafts, {causes}. "
        "Raise the temperature, top_k or top_p, or loosen the prefix, words and length."
    )
    if not found:
        raise ZooError(message)
    log.warning(message)
