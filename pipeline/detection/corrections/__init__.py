"""Corrections and misunderstandings, heard in what people type."""

from thrice.pipeline.detection.corrections.conversation import Conversation, hear

__all__ = ["Conversation", "hear"]
