from tests.colours import COLOURS


def tagger(api, collection, names=COLOURS, **options):
    """The route of a new tagger."""
    body = {"collection_id": collection, "name": "tags", "tags": [{"name": n} for n in names]}
    return f"/taggers/{api.post('/taggers', body | options, status=201)['id']}"


def give(api, route, image_id, tags, **more):
    api.post(f"{route}/labels", {"labels": [{"image_id": image_id, "tags": tags, **more}]})


def said(api, route):
    """By image id: the tags that it has and, unless the answer is whole, those that it lacks."""
    return {a["image_id"]: (a["tags"], a["not_tags"]) for a in api.items(f"{route}/labels")}


def result(api, route, image_id):
    return next(each for each in api.items(f"{route}/results") if each["id"] == image_id)
