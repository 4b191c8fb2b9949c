"""The `crossturn` command: one module for each subcommand."""
