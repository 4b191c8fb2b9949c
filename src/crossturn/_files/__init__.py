"""Conversations in files: our own storage, and every kind of recording."""
