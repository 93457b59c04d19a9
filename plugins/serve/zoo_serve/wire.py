"""JSON in and out."""

import asyncio
import json
from typing import Any

from fastapi import Request, Response
from starlette.requests import ClientDisconnect

from zoo_serve.limits import BODY_BYTES, BODY_SECONDS, Refusal

_TOO_LARGE = f"A request may have {BODY_BYTES:,} bytes. Send less at a time."
_ADVICE = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}


async def read_object(request: Request) -> dict[str, Any]:
    if int(request.headers.get("content-length", 0)) > BODY_BYTES:
        raise Refusal(413, _TOO_LARGE)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > BODY_BYTES:
                    raise Refusal(413, _TOO_LARGE)
        value = json.loads(body)
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, f"The body did not arrive within {BODY_SECONDS} seconds.") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(422, f"The body is not JSON: {error}.") from None
    if not isinstance(value, dict):
        raise Refusal(422, "The body must be a JSON object.")
    return value


def reply(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value), status, _ADVICE.get(status), "application/json")


def refusal(path: str, status: int, message: str) -> Response:
    """Each family of clients looks for the message in its own place."""
    message = message[:500]
    return reply({"error": {"message": message} if path.startswith("/v1/") else message}, status)
