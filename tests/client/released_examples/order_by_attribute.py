"""Order a collection over REST, as a user for whom a path's last number is the picture's level.

Start `morelike serve`, press "Try the demo", and then teach it which digit is larger:

    python3 examples/order_by_attribute.py
"""

import argparse
import re
import sys
from typing import Any

from client import Client

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--level", default=r"(\d+)\D*$", help="a pattern whose group is the level")
parser.add_argument("--collection")
parser.add_argument("--server", default="http://127.0.0.1:8000")
arguments = parser.parse_args()


def level(image: dict[str, Any]) -> int:
    found = re.search(arguments.level, image["path"])
    return int(found[1]) if found else sys.exit(f"{image['path']} has no level. Change --level.")


def compare(pair: dict[str, Any]) -> dict[str, Any]:
    gap = level(pair["left"]) - level(pair["right"])
    answer = "left" if gap > 0 else "right" if gap < 0 else "same"
    return {"left_id": pair["left"]["id"], "right_id": pair["right"]["id"], "answer": answer}


api = Client(arguments.server)
collection_id = api.collection_id(arguments.collection)
attribute_id = api.call("/attributes", {"collection_id": collection_id, "name": "large"})["id"]
attribute = f"/attributes/{attribute_id}"

for round in range(1, 17):
    pairs = api.call(f"{attribute}/pairs")["items"]
    api.call(f"{attribute}/comparisons", {"comparisons": [compare(pair) for pair in pairs]})
    if round in (1, 4, 16):
        ranking = api.call(f"{attribute}/ranking?limit=10000")["items"]
        strip = ranking[:: max(1, len(ranking) // 25)]
        print(f"After {round:2} rounds, from most to least:", *map(level, strip))

# Like this one, but larger.
middle = ranking[len(ranking) // 2]
body = {"collection_id": collection_id, "query": {"image_ids": [middle["id"]]}}
session = f"/sessions/{api.call('/sessions', body)['id']}"
constraint = {"attribute_id": attribute_id, "image_id": middle["id"], "relation": "more"}
api.call(f"{session}/constraints", constraint)
results = api.call(f"{session}/results?limit=15&hide_answered=true")["items"]
print(f"Like a {level(middle)}, but larger:", *map(level, results))
print(f"See it at {api.server}{attribute}")
