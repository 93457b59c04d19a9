"""`POST /models/{name}`, in the shape that Hugging Face's clients expect."""

from typing import Any

from fastapi import Request, Response

from zoo_core.settings import declared
from zoo_serve.batching import Batcher
from zoo_serve.limits import Refusal
from zoo_serve.schema import served_options
from zoo_serve.wire import read_object, reply


class Inference:
    def __init__(self, batcher: Batcher) -> None:
        self._batcher, self._task = batcher, batcher.model.task
        self._declared = declared(self._task.Options).keys()
        self._local_only = self._declared - served_options(batcher.model).keys()
        self._classifies = any(column.name == "label" for column in self._task.columns)

    async def respond(self, request: Request) -> Response:
        """A list with an entry for each input."""
        body = await read_object(request)
        parameters = body.get("parameters") or {}
        if not isinstance(parameters, dict):
            raise Refusal(422, "parameters must be an object.")
        if paths := self._local_only & parameters.keys():
            raise Refusal(422, f"{min(paths)} names a file, which a request may not do.")
        has_top_k = self._classifies and "top_k" not in self._declared
        most_labels = parameters.pop("top_k", None) if has_top_k else None
        if most_labels is not None and (type(most_labels) is not int or most_labels < 1):
            raise Refusal(422, "top_k must be a whole number above 0.")
        options = self._batcher.model.options(parameters)

        inputs = body.get("inputs")
        inputs = self._task.default_text(options) if inputs is None else inputs
        texts: list[Any] = inputs if isinstance(inputs, list) else [inputs]
        if not all(isinstance(each, str) for each in texts):
            raise Refusal(422, "inputs must be a string, or a list of strings.")
        answers = await self._batcher.answer(texts, options)
        return reply([self._entry(answer, most_labels) for answer in answers])

    def _entry(self, answer: Any, most_labels: int | None) -> Any:
        results = self._task.results(answer)
        objects = [*map(self._task.to_json, results)]
        if len(results) != 1 or results[0] is not answer:
            return objects
        (keys,) = objects
        if not (self._classifies and "label" in keys):
            return keys
        if keys["label"] is None:
            return []
        # The chosen label comes first, with whatever else the answer has.
        others = [{"label": k, "score": v} for k, v in keys.pop("scores", {}).items()]
        others = [each for each in others if each["label"] != keys["label"]]
        return [keys, *sorted(others, key=lambda each: -each["score"])][:most_labels]
