"""An agent framework's callbacks in; published events out.

Each module needs its framework, which is an optional extra.
"""
