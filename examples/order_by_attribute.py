"""Teach a scale, as a user for whom a path's last number is the picture's level.

Start `morelike serve`, press "Try the demo", and then teach it which digit is larger:

    python3 examples/order_by_attribute.py
"""

import argparse
import os
import re
import sys
from typing import Any

import checkout  # noqa: F401

from morelike import Client

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--level", default=r"(\d+)\D*$", help="a pattern whose group is the level")
parser.add_argument("--collection")
parser.add_argument("--server", default="http://127.0.0.1:8000")
arguments = parser.parse_args()


def level(picture: dict[str, Any]) -> int:
    found = re.search(arguments.level, picture["path"])
    return int(found[1]) if found else sys.exit(f"{picture['path']} has no level. Change --level.")


def larger(pair: dict[str, Any]) -> str:
    gap = level(pair["left"]) - level(pair["right"])
    return "left" if gap > 0 else "right" if gap < 0 else "same"


client = Client(arguments.server, os.environ.get("MORELIKE_TOKEN"))
collection = client.collection(arguments.collection)
scale = collection.new_scale("large")

for round in range(1, 17):
    scale.answer((pair, larger(pair)) for pair in scale.ask())
    if round in (1, 4, 16):
        ranking = scale.results()
        strip = ranking[:: max(1, len(ranking) // 25)]
        print(f"After {round:2} rounds, from most to least:", *map(level, strip))

# Like this one, but larger.
middle = ranking[len(ranking) // 2]
search = collection.new_search(like=middle)
search.constrain(scale, "more", middle)
print(f"Like a {level(middle)}, but larger:", *map(level, search.results(hide_answered=True)[:15]))
print(f"See it at {scale.url}")
