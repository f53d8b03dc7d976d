from tests.support import class_of

DIGITS = list("0123456789")


def classifier(api, collection, names=DIGITS, **options):
    """The route of a new classifier."""
    classes = {} if options.get("from_folders") else {"classes": [{"name": n} for n in names]}
    body = {"collection_id": collection, "name": "sorting"} | classes | options
    return f"/classifiers/{api('POST', '/classifiers', body)['id']}"


def give(api, route, classes, **options):
    """`classes` has a name for each image id."""
    labels = [{"image_id": id, "class": name} for id, name in classes.items()]
    return api("POST", f"{route}/labels", {"labels": labels} | options)


def teach(api, route, rounds=1, truth=class_of):
    for _ in range(rounds):
        give(api, route, {image["id"]: truth(image) for image in api.items(f"{route}/batch")})
    return route


def class_ids(api, route):
    return {each["name"]: each["id"] for each in api.items(f"{route}/classes")}


def accuracy(api, route, truth=class_of):
    results = api.items(f"{route}/results")
    return sum(image["class"] == truth(image) for image in results) / len(results)
