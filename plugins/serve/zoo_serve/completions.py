"""OpenAI's chat completions, for the models that read earlier turns."""

import json
import re
import time
from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from fastapi import APIRouter, Request, Response

from zoo_core.settings import declared
from zoo_serve.batching import Batcher
from zoo_serve.limits import Refusal
from zoo_serve.schema import described
from zoo_serve.wire import read_object, reply

_REQUEST = {
    "type": "object",
    "required": ["model", "messages"],
    "properties": {
        "model": {"type": "string"},
        "messages": {"type": "array", "items": {"type": "object"}},
        "stream": {"type": "boolean"},
    },
}


def completions_router(batchers: Mapping[str, Batcher]) -> APIRouter:
    router = APIRouter(prefix="/v1")
    talkers = {n: b for n, b in batchers.items() if "history" in declared(b.model.task.Options)}

    @router.get("/models")
    async def chat_models() -> Response:
        data = [
            {"id": name, "object": "model", "created": 0, "owned_by": "zoo"} for name in talkers
        ]
        return reply({"object": "list", "data": data})

    @router.post("/chat/completions", openapi_extra=described(_REQUEST))
    async def complete(request: Request) -> Response:
        """Any option of the model's task may be a field too."""
        body = await read_object(request)
        if not isinstance(name := body.get("model"), str) or name not in talkers:
            raise Refusal(404, f"The chat models here are: {', '.join(talkers) or 'none'}.")
        if body.get("n") not in (None, 1):
            raise Refusal(422, "n must be 1. For other replies, change the seed.")
        *history, prompt = _turns(body.get("messages"))
        model = talkers[name].model
        options = model.options(_parameters(body, model.task.Options) | {"history": history})
        (answer,) = await talkers[name].answer([prompt], options)
        text = model.task.to_json(answer)["text"]
        head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": name}
        return _streamed(head, text) if body.get("stream") else _whole(head, text)

    return router


def _parameters(body: dict[str, Any], options: type) -> dict[str, Any]:
    given = body | {"max_tokens": body.get("max_completion_tokens") or body.get("max_tokens")}
    known = {name: each for name, each in declared(options).items() if not each.is_path}
    parameters = {name: given[name] for name in known if given.get(name) is not None}
    # Clients send thousands by habit. It is only a cap, so a lower one breaks no promise.
    if isinstance(most := parameters.get("max_tokens"), int):
        parameters["max_tokens"] = min(most, int(known["max_tokens"].maximum))
    return parameters


def _turns(messages: Any) -> list[str]:
    """The models take no instructions, so only the two speakers count."""
    try:
        spoken = [each for each in messages if each["role"] in ("user", "assistant")]
        contents = [each.get("content") or "" for each in spoken]
        if spoken[-1]["role"] == "user":
            return [c if isinstance(c, str) else " ".join(p["text"] for p in c) for c in contents]
    except (TypeError, KeyError, IndexError):
        pass
    raise Refusal(422, "messages must each have a role and text content, and end with the user's.")


def _whole(head: dict[str, Any], text: str) -> Response:
    message = {"role": "assistant", "content": text}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return reply(head | {"object": "chat.completion", "choices": [choice]})


def _streamed(head: dict[str, Any], text: str) -> Response:
    """The reply is chosen among finished drafts, so all its events are ready at once."""
    words = [{"content": word} for word in re.findall(r"\s*\S+|\s+", text)]
    choices = [
        {"index": 0, "delta": delta, "finish_reason": None if delta else "stop"}
        for delta in [{"role": "assistant", "content": ""}, *words, {}]
    ]
    chunks = [
        json.dumps(head | {"object": "chat.completion.chunk", "choices": [c]}) for c in choices
    ]
    events = "".join(f"data: {each}\n\n" for each in [*chunks, "[DONE]"])
    return Response(events, media_type="text/event-stream")
