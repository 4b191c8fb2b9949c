"""One hook for each HTTP library. It stands where the library would open a connection.

A client's own retries, redirects and auth therefore run above it, and while recording, the client's own proxy,
certificates and time-outs hold below it.
"""
