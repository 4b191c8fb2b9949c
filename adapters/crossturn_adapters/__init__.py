"""The built-in wire formats, one package each. They reach the core only through its public names."""
