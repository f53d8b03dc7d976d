"""Each kind of subject has a folder here, of the same name as its own."""

from importlib import import_module

from fastapi import APIRouter

from morelike.kinds.registry import KINDS


def routers(module: str) -> list[APIRouter]:
    """Those in every kind's `api` or `pages`."""
    return [import_module(f"{__name__}.{kind}s.{module}").router for kind in KINDS]
