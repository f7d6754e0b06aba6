"""The language server. Only `server.py` knows pygls; the rest makes the protocol's JSON."""
