"""The hook that coding agents call at each prompt and each tool call.

Nothing here needs more than the standard library, so the hook also runs as one file.
"""
