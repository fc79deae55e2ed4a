"""The data types that go into and come out of every other package.

Their field names are the stored format.
"""
