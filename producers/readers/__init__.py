"""Reads the files that agents and their tools leave behind, as events."""

from thrice.producers.readers.files import read, working_folder
from thrice.producers.readers.refusal import Refusal, UnknownFormat

__all__ = ["Refusal", "UnknownFormat", "read", "working_folder"]
