"""How to answer an HTTP request in any format. The server, cassettes and the fake provider share it."""
