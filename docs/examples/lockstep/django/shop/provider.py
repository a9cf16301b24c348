"""The little of Stripe's API that this shop uses."""

import hmac
import json
import os
import time
from typing import Any
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode
from urllib.request import Request, urlopen


class ProviderError(Exception):
    """The provider refused a call. The argument is its code."""


def call_provider(path: str, form: dict[str, Any] | None = None) -> dict[str, Any]:
    """A form makes it a POST."""
    request = Request(
        os.environ["PROVIDER_URL"] + path,
        data=None if form is None else urlencode(form).encode(),
        headers={"Authorization": f"Bearer {os.environ['STRIPE_SECRET_KEY']}"},
    )
    try:
        with urlopen(request, timeout=5) as response:
            return json.load(response)
    except HTTPError as refusal:
        error = json.load(refusal)["error"]
        raise ProviderError(error.get("code") or error["type"]) from None


def is_signed(header: str, body: bytes) -> bool:
    """Checks a webhook's Stripe-Signature header."""
    fields = dict(parse_qsl(header.replace(",", "&")))
    sent = fields.get("t", "")
    if not sent.isdecimal() or abs(time.time() - int(sent)) > 300:
        return False
    secret = os.environ["STRIPE_WEBHOOK_SECRET"].encode()
    expected = hmac.new(secret, f"{sent}.".encode() + body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), fields.get("v1", "").encode())
