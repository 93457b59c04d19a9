"""The routes."""

from collections.abc import Mapping
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from zoo_core import Pipeline, ZooError, __version__
from zoo_serve.batching import Batcher
from zoo_serve.completions import completions_router
from zoo_serve.gate import Gate
from zoo_serve.inference import Inference
from zoo_serve.limits import Refusal
from zoo_serve.schema import described, parameters_schema, request_schema
from zoo_serve.wire import refusal, reply

PAGE = Path(__file__).with_name("page")
_ONLY_OUR_OWN = "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"


def build_app(models: Mapping[str, Pipeline], token: str | None = None) -> ASGIApp:
    # FastAPI's own pages load their scripts from the network.
    app = FastAPI(title="zoo", version=__version__, docs_url=None, redoc_url=None)
    batchers = {name: Batcher(model) for name, model in models.items()}

    for name, batcher in batchers.items():
        app.post(
            f"/models/{name}",
            summary=f"Run {name}",
            openapi_extra=described(request_schema(batcher.model)),
        )(Inference(batcher).respond)

    @app.post("/models/{name:path}", include_in_schema=False)
    async def unknown_model() -> Response:
        raise Refusal(404, f"The models here are: {', '.join(models)}.")

    @app.get("/models")
    async def list_models() -> Response:
        return reply([_summary(name, model) for name, model in models.items()])

    @app.get("/health")
    async def health() -> Response:
        return reply({"status": "ok"})

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html", headers={"content-security-policy": _ONLY_OUR_OWN})

    app.mount("/page", StaticFiles(directory=PAGE))
    app.include_router(completions_router(batchers))
    for kind in (Refusal, ZooError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    return Gate(app, token)


def _summary(name: str, model: Pipeline) -> dict[str, object]:
    card = model.config.card
    return {
        "name": name,
        "task": model.config.task,
        "description": card.description,
        "score": card.score,
        "parameters": parameters_schema(model),
    }


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(request.scope["path"], error.status_code, error.detail)
    return refusal(request.scope["path"], getattr(error, "status", 422), str(error))
