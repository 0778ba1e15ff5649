"""Reads the reporter's account."""

from inquest.postmortem.account.reading import Account, read_account
from inquest.postmortem.account.times import ReportedTimes, reported_times

__all__ = ["Account", "ReportedTimes", "read_account", "reported_times"]
