"""The envelope in which any provider's reasoning passes through Gemini's `thoughtSignature`.

The field has the type `bytes`, so SDKs decode it as base64 and may return the URL-safe alphabet.
"""

import base64

import msgspec

from reference.model.request import Reasoning

# A signature that is not an envelope is Google's.
NATIVE_ISSUER = "google"
_SIGNATURE_PREFIX = b"wpsig:"  # a multiple of three bytes, so that its base64 form is a prefix too
ENCODED_PREFIX = base64.b64encode(_SIGNATURE_PREFIX).decode()


class SignedReasoning(msgspec.Struct, array_like=True):
    """The reasoning blocks before and after the part that has the signature."""

    preceding: list[Reasoning] = []
    following: list[Reasoning] = []


_decode_json = msgspec.json.Decoder(SignedReasoning).decode


def encode_signature(reasoning: SignedReasoning) -> str:
    """Return the `thoughtSignature` that contains `reasoning`."""
    return base64.b64encode(_SIGNATURE_PREFIX + msgspec.json.encode(reasoning)).decode()


def decode_signature(signature: str) -> SignedReasoning | None:
    """Return the reasoning in `signature`: None if it is Google's, and empty if it is corrupt."""
    if not signature.startswith(ENCODED_PREFIX):
        return None
    try:
        return _decode_json(base64.urlsafe_b64decode(signature[len(ENCODED_PREFIX) :] + "=="))
    except ValueError, RecursionError:
        return SignedReasoning()
