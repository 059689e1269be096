"""The built-in targets, and the target keys that only some gateways need."""

import json
import tomllib
from pathlib import Path

import pytest
import yaml

from conformance.model.errors import SetupError
from conformance.targets.rendered import RenderedTarget
from conformance.targets.routes import RoutePlan
from conformance.targets.target import BUILT_IN_DIRECTORY, list_built_in_names, load_target
from conformance.wires import get_wire

PARSERS = {".json": json.loads, ".toml": tomllib.loads, ".yaml": yaml.safe_load}


def render_target(name, **overrides):
    target = load_target(name, overrides)
    plans = [RoutePlan(get_wire(wire)) for wire in target.wires]
    return RenderedTarget(target, plans, Path.cwd(), "http://127.0.0.1:2")


@pytest.mark.parametrize("name", sorted(set(list_built_in_names()) - {"reference"}))
def test_built_in_target_has_baseline_and_valid_config(name):
    rendered_target = render_target(name)

    assert (BUILT_IN_DIRECTORY.parent / "baselines" / f"{name}.txt").is_file()
    if rendered_target.target.config:
        assert PARSERS[rendered_target.config_file.suffix](rendered_target.render_config())


def test_wire_dialects_restricts_only_listed_wires():
    target = load_target("reference", {"wire_dialects": {"google": ["chat"]}})

    assert target.has_pair("google", "chat")
    assert not target.has_pair("google", "responses")
    assert target.has_pair("anthropic", "responses")


def test_dialect_request_fields_apply_to_one_dialect():
    request_fields = {"user": "test", "chat": {"seed": 1}}

    endpoint = render_target("portkey", request_fields=request_fields).endpoints["wp-google"]

    assert endpoint.get_request_fields("chat") == {"user": "test", "seed": 1}
    assert endpoint.get_request_fields("messages") == {"user": "test"}


def test_default_token_limit_is_omitted_if_case_sets_alias():
    endpoint = render_target("portkey").endpoints["wp-google"]

    assert endpoint.add_request_fields({}, "chat") == {"max_completion_tokens": 8192}
    assert endpoint.add_request_fields({"max_tokens": 1}, "chat") == {"max_tokens": 1}


def test_route_env_has_variable_for_each_route():
    rendered_target = render_target("switchyard")

    variables = rendered_target.render_environment()

    assert variables["KEY_wp_anthropic"] == rendered_target.routes["wp-anthropic"].key
    assert len(variables) == len(rendered_target.routes)


def test_header_name_that_contains_key_is_not_secret():
    assert render_target("portkey").redact_secrets("anthropic") == "anthropic"


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"config_path": "../config.json"}, "outside `home`"),
        ({"config_path": "/config.json"}, "outside `home`"),
        ({"wire_dialects": {"gogle": ["chat"]}}, "Did you mean google"),
        ({"wire_dialects": {"google": ["chats"]}}, "Did you mean chat"),
    ],
)
def test_invalid_key_raises_setup_error(overrides, message):
    with pytest.raises(SetupError, match=message):
        load_target("reference", overrides)
