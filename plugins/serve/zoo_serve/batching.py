"""Answers the requests for one model together, on a thread, so the server stays responsive."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic
from typing import Any

from zoo_core import Pipeline
from zoo_serve import limits
from zoo_serve.limits import Refusal

#: Past this, a batch gains little speed and only keeps its first request waiting.
_BATCH_EFFORT, _BATCH_CHARACTERS = 256, 200_000


@dataclass(eq=False)
class _Job:
    texts: list[str]
    options: Any
    effort: int
    answers: asyncio.Future[list[Any]] = field(default_factory=asyncio.Future)
    arrived: float = field(default_factory=monotonic)


class Batcher:
    """A batch is whatever came while the last one ran, so a lone request waits for nothing."""

    def __init__(self, model: Pipeline) -> None:
        self.model = model
        self._waiting: list[_Job] = []
        self._worker: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1)

    async def answer(self, texts: list[str], options: Any) -> list[Any]:
        if len(texts) > limits.INPUTS:
            raise Refusal(413, f"A request may have {limits.INPUTS:,} inputs, not {len(texts):,}.")
        if (effort := len(texts) * self.model.task.effort(options)) > limits.EFFORT:
            raise Refusal(
                422,
                f"These inputs and parameters are {effort / limits.EFFORT:.1f} times the work that "
                "a request may ask for. Ask for less at a time.",
            )
        waited = monotonic() - self._waiting[0].arrived if self._waiting else 0
        if len(self._waiting) >= limits.WAITING or waited > limits.WAITING_SECONDS:
            raise Refusal(503, "The model is busy. Try again shortly.")
        self._waiting.append(job := _Job(texts, options, effort))
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await job.answers

    async def _work(self) -> None:
        while self._waiting:
            await self._settle(self._next_batch())

    def _next_batch(self) -> list[_Job]:
        batch: list[_Job] = []
        effort = characters = 0
        for job in self._waiting:
            if job.options == self._waiting[0].options:
                effort, characters = effort + job.effort, characters + sum(map(len, job.texts))
                if batch and (effort > _BATCH_EFFORT or characters > _BATCH_CHARACTERS):
                    break
                batch.append(job)
        taken = set(batch)
        self._waiting = [job for job in self._waiting if job not in taken]
        return batch

    async def _settle(self, batch: list[_Job]) -> None:
        texts = [text for job in batch for text in job.texts]
        running = self._thread.submit(self.model.predict, texts, batch[0].options)
        try:
            answers = iter(await asyncio.wrap_future(running))
        except Exception as error:
            if len(batch) > 1:  # one request's bad input must not fail the others
                for job in batch:
                    await self._settle([job])
            elif not batch[0].answers.done():
                batch[0].answers.set_exception(error)
            return
        for job in batch:
            own = list(islice(answers, len(job.texts)))
            if not job.answers.done():
                job.answers.set_result(own)
