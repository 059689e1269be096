"""The client profiles name only contracts and fields that exist."""

import json

import pytest

from conformance.client_profiles.profiles import CLIENT_NAMES, load_features, load_profiles
from conformance.inventory.entries import PROTOCOLS, load_entries
from conformance.registry.discovery import load_registry
from conformance.tests.real_clients.request_fields import list_request_fields


@pytest.mark.parametrize("name", load_features())
def test_feature_names_existing_contracts_and_fields(name):
    feature = load_features()[name]
    field_names = {field for protocol in PROTOCOLS for field in load_entries(protocol)}

    assert set(feature.contracts) - set(load_registry()) == set()
    assert set(feature.fields) - field_names == set()


@pytest.mark.parametrize("name", CLIENT_NAMES)
def test_every_profile_feature_applies_to_its_dialect(name):
    profile, registry = load_profiles()[name], load_registry()

    for feature in profile.features:
        dialects = {
            dialect
            for contract_id in feature.contracts
            for dialect in registry[contract_id].dialects
        }
        assert profile.dialect in dialects, feature


@pytest.mark.parametrize("name", CLIENT_NAMES)
def test_profile_request_has_only_sent_fields(name):
    profile = load_profiles()[name]

    fields = list_request_fields(profile.dialect, json.loads(profile.request), profile.headers)

    assert fields.union(profile.neutral_fields) - set(profile.sends) == set()


def test_unknown_request_fields_are_named_by_path():
    body = {
        "reasoning": {"effort": "low", "depth": 2},
        "tool_choice": "auto",
        "tools": [{"type": "function", "is_new": True}],
        "input": [{"role": "user", "content": [{"type": "input_hologram"}]}],
    }

    assert list_request_fields("responses", body) == {
        "request.reasoning.effort",
        "request.reasoning.depth",
        "request.tool_choice.auto",
        "tool.function",
        "tool.function.is_new",
        "item.message",
        "item.message.content",
        "block.input_hologram",
    }
