"""The route that exports a collection's vectors. The collection's page links to it too."""

from fastapi import APIRouter, Request, Response

from morelike.exchange.vectors import vector_export
from morelike.web.context import TheSnapshot
from morelike.web.downloads import attachment

router = APIRouter(tags=["export and import"])


@router.get(
    "/collections/{collection_id}/vectors",
    response_class=Response,
    responses={200: {"content": {vector_export.MEDIA_TYPE: {}}}},
)
def export_vectors(request: Request, collection_id: int, snapshot: TheSnapshot) -> Response:
    """An .npz file with `vectors`, `paths` and `ids`, which NumPy opens without pickle."""
    collection = snapshot.collection(collection_id)
    return attachment(request, vector_export.download(snapshot.library, snapshot.db, collection))
