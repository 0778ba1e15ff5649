"""Questions about a finished report, answered from its evidence and from new tool calls."""

from inquest.agent.follow_up.answering import answer_follow_up

__all__ = ["answer_follow_up"]
