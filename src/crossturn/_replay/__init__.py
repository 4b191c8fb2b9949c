"""Puts the turns of recorded conversations to other models, and compares what they say. No tool is run."""
