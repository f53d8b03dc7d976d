"""What a route can ask for."""

from typing import Annotated

from fastapi import Depends, Request

from morelike.index.library import Library
from morelike.ingest.background import Background


async def _library(request: Request) -> Library:
    return request.app.state.library


async def _background(request: Request) -> Background:
    return request.app.state.background


TheLibrary = Annotated[Library, Depends(_library)]
TheBackground = Annotated[Background, Depends(_background)]
