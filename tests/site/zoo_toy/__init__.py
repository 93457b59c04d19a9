"""A plugin for testing the core: it tells whether a text leans to `a` or to `b`."""

from zoo_core import hookimpl


@hookimpl
def zoo_tasks():
    return {"toy": "zoo_toy.task:Toy"}
