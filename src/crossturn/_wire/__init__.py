"""What an adapter is, and the tools that every adapter is built from."""
