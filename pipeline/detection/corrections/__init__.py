"""An episode's messages in; a record of each correction or misunderstanding out."""

from thrice.pipeline.detection.corrections.conversation import Conversation, detect_corrections

__all__ = ["Conversation", "detect_corrections"]
