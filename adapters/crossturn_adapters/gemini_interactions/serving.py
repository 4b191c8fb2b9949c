"""What clients of the Interactions API expect of a server."""

from crossturn_adapters._shared.google import GoogleServing


class InteractionsServing(GoogleServing):
    previous_key = "previous_interaction_id"
