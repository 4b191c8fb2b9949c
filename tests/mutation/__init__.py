"""Damages valid inputs, and demands a result or an error of ours that explains the damage."""

import random

import crossturn as ct
from tests.mutation.bridge import backend_case, client_case, side_case
from tests.mutation.files import file_case, packed_case, source_case
from tests.mutation.judge import assert_explains
from tests.mutation.mapping import reply_case, request_case, residue_case, stored_case, stream_case
from tests.support import FORMATS

# Of each hundred in a long run.
SHARES = {
    request_case: 10,
    reply_case: 6,
    stream_case: 6,
    stored_case: 6,
    residue_case: 5,
    file_case: 7,
    packed_case: 5,
    source_case: 25,
    client_case: 13,
    side_case: 4,
    backend_case: 13,
}


def run(case, seed):
    """How one case ended. A failure is an exception."""
    rng = random.Random(seed)
    try:
        case(rng, rng.choice(FORMATS))
    except ct.CrossturnError as error:
        assert_explains(error)
        return "refusal"
    return "result"
