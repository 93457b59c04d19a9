"""A task's options as JSON Schema, for the OpenAPI description and for the page's forms."""

import math
from typing import Any

from zoo_core import Pipeline
from zoo_core.settings import Setting, declared
from zoo_serve.limits import INPUTS

Schema = dict[str, Any]

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def served_options(model: Pipeline) -> dict[str, Setting]:
    """All but those that name a file."""
    return {name: each for name, each in declared(model.task.Options).items() if not each.is_path}


def parameters_schema(model: Pipeline) -> Schema:
    properties = {name: _schema(each) for name, each in served_options(model).items()}
    return {"type": "object", "properties": properties}


def request_schema(model: Pipeline) -> Schema:
    text = {"type": "string"}
    inputs = {"anyOf": [text, {"type": "array", "items": text, "maxItems": INPUTS}]}
    properties = {"inputs": inputs, "parameters": parameters_schema(model)}
    return {"type": "object", "properties": properties}


def described(body: Schema) -> Schema:
    """The `openapi_extra` of a route that reads its own body."""
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": body}}}}


def _schema(option: Setting) -> Schema:
    bounds = {"minimum": option.minimum, "maximum": option.maximum}
    value: Schema = {"type": _TYPES[option.kind]}
    value |= {name: bound for name, bound in bounds.items() if math.isfinite(bound)}
    value |= {"enum": option.choices} if option.choices else {}
    value = {"type": "array", "items": value} if option.many else value
    default = {} if option.default is None else {"default": option.default}
    return value | default | {"description": option.help}
