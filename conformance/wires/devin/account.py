"""Account endpoints. Their responses are derived from the key, so they need no script."""

import base64
import hashlib

from conformance.codecs import connect
from conformance.model.http import Request
from conformance.model.json_data import encode_json
from conformance.model.script import Canned
from conformance.wires.devin import devin_pb2 as pb

JWT_PATH = "/exa.auth_pb.AuthService/GetUserJwt"
CATALOG_PATH = "/exa.api_server_pb.ApiServerService/GetCascadeModelConfigs"
FAMILY = "wireproof-coder"
MODEL = f"{FAMILY}-medium"
DISABLED_MODEL = "wireproof-premium"
SMALL_MODEL, SMALL_CONTEXT_WINDOW, SMALL_MAX_OUTPUT_TOKENS = "wireproof-small", 3000, 700


def get_api_key(request: Request) -> str:
    """Return the API key in the account `request`."""
    message = connect.parse_message(pb.AccountRequest, request.body)
    return message.metadata.api_key if message else ""


def get_account_model(key: str) -> str:
    """Return the name of a model that only the account of `key` has."""
    return f"wireproof-own{hashlib.sha256(key.encode()).hexdigest()[:8]}"


def build_jwt_response() -> Canned:
    """Build the response to a GetUserJwt request."""
    parts = (encode_json({"alg": "none"}), encode_json({"exp": 4_000_000_000}), b"unsigned")
    jwt = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
    return connect.build_unary_response(pb.UserJwt(user_jwt=jwt))


def build_catalog_response(request: Request) -> Canned:
    """Build the model list response to `request`."""
    uids = (
        f"{FAMILY}-low",
        MODEL,
        f"{FAMILY}-high",
        get_account_model(get_api_key(request)),
        DISABLED_MODEL,
    )
    configs = [
        pb.ModelConfig(
            label=uid,
            model_uid=uid,
            disabled=uid == DISABLED_MODEL,
            supports_images=True,
            max_tokens=200_000,
        )
        for uid in uids
    ]
    small_config = pb.ModelConfig(
        label=SMALL_MODEL,
        model_uid=SMALL_MODEL,
        supports_images=True,
        max_tokens=SMALL_CONTEXT_WINDOW,
        model_info=pb.ModelInfo(max_output_tokens=SMALL_MAX_OUTPUT_TOKENS),
    )
    return connect.build_unary_response(
        pb.ModelConfigs(client_model_configs=[*configs, small_config])
    )
