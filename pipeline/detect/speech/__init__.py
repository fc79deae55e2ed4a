"""Corrections and misunderstandings, heard in what people type."""

from thrice.pipeline.detect.speech.conversation import Conversation, hear

__all__ = ["Conversation", "hear"]
