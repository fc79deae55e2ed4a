"""The Python client: `Client` and `AsyncClient`, exported by `thrice.producers`."""
