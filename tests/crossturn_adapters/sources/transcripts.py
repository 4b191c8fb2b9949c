"""What the tests of coding agents' transcripts share."""

import json

import crossturn as ct
from tests.oracle.refusals import refusals
from tests.oracle.sdk_types import assert_request_fits
from tests.support import MODELS, SIGNATURE


def said(request):
    return [(message.role, message.text) for message in request.messages]


def texts(request):
    return [message.text for message in request.messages]


def continued(request, provider):
    """The body for one more prompt, which has to fit the SDK's types and break none of the provider's rules."""
    kind = ct.get_provider(provider).format
    request = request.replace(messages=(*request.messages, ct.user("Go on.")))
    body = ct.encode_request(request, provider, model=MODELS[kind]).body
    if provider in MODELS:
        assert_request_fits(body, provider)
        assert not list(refusals(body, provider, MODELS[kind]))
    return body


def signature_goes_to(request):
    return [name for name in (*MODELS, "openrouter") if SIGNATURE in json.dumps(continued(request, name))]
