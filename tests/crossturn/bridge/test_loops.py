"""Each SDK runs a tool loop on each backend format."""

import json

import pytest

import crossturn as ct
from tests.crossturn.bridge.backend import BACKEND_KEY, THOUGHT, Backend
from tests.crossturn.bridge.programs import CLIENT_KEY, CLIENTS, program
from tests.support import FORMATS

CALLS = [("call_7Hq2LmX9pRw4TzKc", {"item": "pears", "kilos": 2}), ("call_3Vb8NdY1sFg6JxAe", {"item": "figs"})]


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("target", FORMATS)
@pytest.mark.parametrize("source", CLIENTS)
def test_a_tool_loop_keeps_every_signature(source, target, streamed):
    changes = []
    with Backend(target, CALLS, "Seven of each.", "You are welcome.") as backend:
        running = program(source, ct.Bridge(backend.connect(), on_changes=changes.extend), streamed)
        assert [running.ask("How many?"), running.ask("Thanks.")] == ["Seven of each.", "You are welcome."]

    assert [backend.came_back(request) for request in range(3)] == [[], [0], [0, 1]]
    assert running.thoughts == [THOUGHT] * 3
    second = json.dumps(backend.bodies[1])
    assert second.index("seven pears") < second.index("seven figs")
    key = ct.get_provider(target).messages_key
    earlier, later = backend.bodies[1][key], backend.bodies[2][key]
    assert later[: len(earlier)] == earlier
    assert not {"thinking", "signature", "placeholder-signature", "orphan-result"} & {each.code for each in changes}
    assert not any(signature in repr(running.history) for signature in backend.signatures)
    assert not any(CLIENT_KEY in headers for headers in backend.headers)
    assert target == "bedrock" or all(BACKEND_KEY in headers for headers in backend.headers)
