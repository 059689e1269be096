"""Signatures that the scripted provider can verify without remembering them."""

import base64
import hashlib
import secrets

_NONCE_BYTES = 8
# These bytes put "+" and "/" into the base64 text, and the length adds padding. A gateway that
# re-encodes a signature, or passes it through a URL, changes them.
_AWKWARD = b"\xfb\xef\xff"


def _signature(nonce: bytes, text: str) -> str:
    digest = hashlib.sha256(nonce + text.encode(errors="surrogatepass")).digest()
    return base64.b64encode(_AWKWARD + nonce + digest).decode()


def sign(text: str = "") -> str:
    """A fresh signature that is tied to `text`."""
    return _signature(secrets.token_bytes(_NONCE_BYTES), text)


def verifies(signature: str, text: str = "") -> bool:
    try:
        nonce = base64.b64decode(signature)[len(_AWKWARD) :][:_NONCE_BYTES]
    except ValueError:
        return False
    return signature == _signature(nonce, text)
