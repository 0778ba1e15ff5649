"""The two stories side by side: what the reporter says, and what was found without them."""

import re
from dataclasses import dataclass
from functools import cached_property

from inquest.domain.report import Report
from inquest.postmortem.account import Account, ReportedTimes
from inquest.postmortem.claims import Claim
from inquest.postmortem.dossier import Dossier
from inquest.postmortem.finding import Finding
from inquest.postmortem.landmarks import Landmark, acts_in
from inquest.postmortem.observed import Observed
from inquest.postmortem.questioning import Testimony, question
from inquest.postmortem.wording import quoted

_SAME_ACT_SECONDS = 90
_WITHDRAWS = re.compile(r"(?i)back|revert|undid|downgrad|pulled")


@dataclass
class Story:
    account: Account
    times: ReportedTimes
    report: Report
    observed: Observed | None
    finding: Finding | None
    dossier: Dossier
    tolerance: float
    """In seconds."""

    @cached_property
    def claim(self) -> Claim | None:
        """Whoever rolls a release back, or frees a disk, blames it without saying so."""
        for text in (self.account.cause, self.account.fix, self.account.symptom):
            # A release that is shipped as the fix is not the one to blame.
            is_forward = text == self.account.fix and not _WITHDRAWS.search(text)
            claim = Claim(re.sub(r"\bv?\d+\.\d+\.\d+\b", "", text) if is_forward else text)
            is_telling = claim.concepts if text == self.account.fix else claim.mechanisms or claim.releases
            if text and (text == self.account.cause or is_telling):
                return claim
        return None

    @property
    def claim_in_words(self) -> str:
        if self.claim is None or self.account.cause:
            return quoted(self.account.cause)
        return f"release {self.claim.releases[0]}" if self.claim.releases else f"implied by {quoted(self.claim.text)}"

    @cached_property
    def testimony(self) -> Testimony | None:
        return question(self.claim, self.observed) if self.claim and self.observed else None

    @cached_property
    def agrees(self) -> bool:
        if not (self.claim and self.finding and self.finding.agrees_with(self.claim)):
            return False
        # A finding of the same kind does not vouch for an error that was there all day.
        return not (self.testimony and self.testimony.bearing == "contradicts")

    @property
    def explains_dependency(self) -> bool:
        """Whether the claim says why the very dependency failed that was found, which its caller's logs cannot."""
        if self.claim is None or self.finding is None or (self.testimony and self.testimony.bearing == "contradicts"):
            return False
        return self.finding.kind == "dependency" and self.claim.names_party_in(self.finding.gist.text)

    @property
    def has_rival(self) -> bool:
        """Whether the finding shuts the claim out. A new error or a leak may itself have come with a release."""
        claim, finding = self.claim, self.finding
        if claim is None or finding is None or self.agrees or self.explains_dependency:
            return False
        if not finding.is_conclusive and not claim.is_unlike(finding.text):
            return bool(self.testimony and self.testimony.bearing == "contradicts")
        blames_a_change = claim.concepts & {"release", "change"} and not claim.mechanisms
        is_deeper = blames_a_change and finding.kind in ("other", "resource") and not finding.releases
        return not is_deeper or bool(self.testimony and self.testimony.bearing == "contradicts")

    @property
    def may_be_coincidence(self) -> bool:
        """Whether the fix was aimed at a cause that the finding shuts out, and took back no change that it blames."""
        is_withdrawal = self.finding and self.finding.kind == "change" and self.logged_fix
        is_supported = self.testimony and self.testimony.bearing == "supports"
        return bool(self.account.cause and self.has_rival and not (is_withdrawal or is_supported))

    @cached_property
    def logged_fix(self) -> Landmark | None:
        """The record of the reported action, nearest to when it is said to have been taken."""
        if self.observed is None:
            return None
        course, acts = self.observed.course, acts_in(self.account.fix)
        near = self.times.fix.timestamp() if self.times.fix else course.spells[0].end
        later = [mark for mark in self.observed.landmarks if mark.time > course.start]
        marks = [mark for mark in later if mark.acts & acts]
        if not marks and acts & {"rollback", "deploy"}:
            marks = [m for m in later if m.acts & {"deploy", "restart"} and abs(m.time - near) <= self.tolerance]
        if not marks and self.times.fix:
            marks = [mark for mark in later if abs(mark.time - near) <= _SAME_ACT_SECONDS]
        return min(marks, key=lambda mark: abs(mark.time - near), default=None)
