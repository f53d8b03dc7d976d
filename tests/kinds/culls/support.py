from collections import defaultdict
from datetime import datetime, timedelta

from morelike.bench.culls.shoot import dated
from tests.support import put

NOON = datetime(2026, 5, 1, 12)


class Cull:
    """It speaks of pictures by their paths."""

    def __init__(self, api, collection=1, **options):
        self.api, body = api, {"collection_id": collection, "name": "cull"} | options
        self.route = f"/culls/{api.post('/culls', body, status=201)['id']}"

    def results(self, **query):
        return {each["path"]: each for each in self.api.items(f"{self.route}/results", **query)}

    def having(self, verdict):
        return set(self.results(verdict=verdict))

    def stacks(self):
        found = defaultdict(set)
        for path, each in self.results().items():
            found[each["stack"]].add(path)
        return {*map(frozenset, found.values())}

    def ids(self, *paths):
        results = self.results()
        return [results[path]["id"] for path in paths]

    def say(self, verdict, *paths, **more):
        labels = [{"image_id": id, "verdict": verdict} | more for id in self.ids(*paths)]
        return self.api.post(f"{self.route}/labels", {"labels": labels})


def lit(picture, gain):
    return picture.point(lambda level: min(round(level * gain), 255))


def take(folder, name, picture, second, **tags):
    return put(folder, name, dated(picture, NOON + timedelta(seconds=second), **tags))
