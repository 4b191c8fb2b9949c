"""Replies as they arrive: framing, folding into a message, and writing one out again."""
