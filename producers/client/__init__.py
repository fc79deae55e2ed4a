"""An agent's calls in; published events, and the guardrails and examples looked up, out.

`Client` and `AsyncClient` are exported by `thrice.producers`.
"""
