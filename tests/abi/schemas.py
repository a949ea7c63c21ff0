"""Validates JSON against docs/schema, more strictly than a user's reader should."""

import json

import pytest

import lab

FOLDER = lab.SOURCE / "docs/schema"


def closed(node):
    """The published schemas leave room for later members. This one takes only what they name."""
    if isinstance(node, list):
        return [closed(item) for item in node]
    if not isinstance(node, dict):
        return node
    result = {key: closed(value) for key, value in node.items()}
    types = node.get("type")
    for kind, keyword in ("object", "additionalProperties"), ("array", "items"):
        if types == kind or isinstance(types, list) and kind in types:
            result.setdefault(keyword, False)
    return result


def validate(name, document):
    jsonschema = pytest.importorskip("jsonschema")
    store = {path.as_uri(): closed(json.loads(path.read_text())) for path in FOLDER.iterdir()}
    address = (FOLDER / f"{name}.schema.json").as_uri()
    resolver = jsonschema.RefResolver(address, store[address], store)
    jsonschema.Draft202012Validator(store[address], resolver=resolver).validate(document)
