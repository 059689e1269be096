"""The inventory matches the installed SDKs, and each entry has a rule and a valid sample."""

import jsonschema
import pytest

from conformance.clients import DIALECTS
from conformance.inventory.entries import (
    PROTOCOLS,
    Entry,
    load_entries,
    load_probe_table,
    load_rules,
    match_patterns,
)
from conformance.inventory.generate import collect_entries
from conformance.inventory.samples import Sample
from conformance.model.capabilities import Can
from conformance.model.conversation import Prompt, user
from conformance.model.levels import Level

ENTRIES = [entry for protocol in PROTOCOLS for entry in load_entries(protocol).values()]


@pytest.fixture(scope="module", params=PROTOCOLS)
def sdk_inventory(request):
    return request.param, collect_entries(request.param)


def test_inventory_has_every_sdk_entry(sdk_inventory):
    protocol, sdk_entries = sdk_inventory

    missing_names = sdk_entries.keys() - load_entries(protocol).keys()

    assert not missing_names, "Run `python -m conformance.inventory.generate`."


def test_samples_match_sdk_types(sdk_inventory):
    protocol, sdk_entries = sdk_inventory
    errors = {}
    for name, entry in load_entries(protocol).items():
        if name in sdk_entries and entry.get_rule().kind != "unprobed":
            schema = sdk_entries[name][1]
            validator = jsonschema.Draft202012Validator(schema.node | {"$defs": schema.definitions})
            if error := next(validator.iter_errors(Sample(entry).value), None):
                errors[name] = error.message

    assert errors == {}


@pytest.mark.parametrize("capabilities", [Can.NOTHING, ~Can.NOTHING])
def test_every_entry_has_rule(capabilities):
    assert all(entry.get_rule(capabilities).reason for entry in ENTRIES)


def test_unclassified_entry_raises():
    with pytest.raises(LookupError, match=r"chat:request\.aroma"):
        Entry("chat", "request.aroma", ("aroma",), "citrus").get_rule()


def test_every_pattern_matches_entry():
    tables = [*(rule.fields for rule in load_rules()), *load_probe_table()]

    unused_patterns = [
        pattern
        for pattern in " ".join(tables).split()
        if not any(match_patterns(pattern, entry.protocol, entry.name) for entry in ENTRIES)
    ]

    assert unused_patterns == []


def test_must_rules_have_source():
    assert [rule for rule in load_rules() if rule.level is Level.MUST and not rule.source] == []


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
def test_probe_differs_from_control(dialect):
    prompt = Prompt([user("Hi.")], model="model")
    identical_names = []
    for entry in load_entries(dialect.name).values():
        if not entry.is_response and entry.get_rule().kind in ("content", "constraint"):
            sample = Sample(entry)
            body = sample.build_body(dialect, prompt, is_control=False)
            if body == sample.build_body(dialect, prompt, is_control=True):
                identical_names.append(entry.name)

    assert identical_names == []
