from crossturn.testing import Laws


class TestTelegraph(Laws):
    provider = "telegraph"
    bodies = ({"urgent": True, "turns": [{"from": "sender", "says": [{"text": "Arriving on Sunday"}], "asks": []}]},)
