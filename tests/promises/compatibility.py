"""What a change to the OpenAPI document would break for a client."""

from pathlib import Path

SNAPSHOT = Path(__file__).with_name("openapi.json")
_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")


def breaks(old, new):
    before, after = _values(old), _values(new)
    for place, was in before.items():
        if (now := after.get(place)) is None:
            yield f"{place} is gone"
            continue
        # A server may take more than it did, and give less.
        narrow, wide = (now, was) if " gives " in place else (was, now)
        if not narrow["types"] <= wide["types"] or (wide["required"] and not narrow["required"]):
            yield f"{place} has another type, or changed between required and optional"
        if " takes " in place and _is_stricter(was, now):
            yield f"{place} takes less"
        if was.get("default") != now.get("default"):
            yield f"{place} has another default"
    for place in after.keys() - before.keys():
        if " takes " in place and after[place]["required"] and place.rpartition(" ")[0] in before:
            yield f"{place} is new and required"


def _is_stricter(was, now):
    return (
        any(key in now and now[key] > was.get(key, float("-inf")) for key in _FLOORS)
        or any(key in now and now[key] < was.get(key, float("inf")) for key in _CEILINGS)
        or ("enum" in now and not ("enum" in was and set(was["enum"]) <= set(now["enum"])))
        or now.get("pattern") not in (None, was.get("pattern"))
    )


def _values(document):
    """Every route, parameter, reply and field, by its place."""
    found = {}

    def add(place, schema, required=False):
        value = found.setdefault(place, {"types": set(), "required": required})
        value |= {key: schema[key] for key in schema.keys() - {"required"}}
        if "type" in schema:
            value["types"].add(schema["type"])
        if "$ref" in schema:
            add(place, document["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
        for choice in schema.get("anyOf", []):
            add(place, choice)
        for name, field in schema.get("properties", {}).items():
            add(f"{place} {name}", field, name in schema.get("required", []))
        for key in ("items", "additionalProperties"):
            if isinstance(schema.get(key), dict):
                add(f"{place} each", schema[key])

    for path, methods in document["paths"].items():
        for method, route in methods.items():
            add(takes := f"{method} {path} takes", {})
            for each in route.get("parameters", []):
                add(f"{takes} {each['name']}", each["schema"], each.get("required", False))
            body = route.get("requestBody", {})
            for kind, content in body.get("content", {}).items():
                add(f"{takes} {kind}", content["schema"], body.get("required", False))
            for status, reply in route["responses"].items():
                add(gives := f"{method} {path} gives {status}", {})
                for kind, content in reply.get("content", {}).items():
                    add(f"{gives} {kind}", content.get("schema", {}))
    return found
