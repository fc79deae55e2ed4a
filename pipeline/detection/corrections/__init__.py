"""Corrections and misunderstandings, heard in what people type."""

from thrice.pipeline.detection.corrections.conversation import Conversation, detect_corrections

__all__ = ["Conversation", "detect_corrections"]
