"""The one pass that makes a conversation acceptable to a target, and accounts for what it changes."""
