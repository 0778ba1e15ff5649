"""What a claimed cause is about, in terms that logs and findings can be compared with."""

import re
from dataclasses import dataclass
from functools import cached_property

from inquest.analysis.words import stems


@dataclass(frozen=True)
class Concept:
    said: str
    """How people speak of it."""
    shown: str = ""
    """How logs show it. A change shows by its release instead."""


_SPENT = r"(?:full|fill|100 ?%|exhaust|ran out|run(?:ning)? out|out of|maxed|saturat|leak|limit|starv)\w*"
_KEY = r"\b(?:token|credential|password|secret|(?:api|access|signing) key)s?\b"
CONCEPTS = {
    "disk": Concept(
        rf"\bdisks?\b|\binodes?\b|ENOSPC|\bspace\b|(?:volume|partition|storage|filesystem|drive)\b.*{_SPENT}"
        rf"|{_SPENT}.*\b(?:volume|partition|storage|filesystem|drive)|(?<!\w)/\w\S* (?:was |is )?(?:full|filled)",
        r"no space left|ENOSPC|disk.{0,30}(?:full|quota|usage|space)|not enough space|flood.stage",
    ),
    "memory": Concept(
        r"\bmemory\b|\boom|\bheap\b|\bram\b",
        r"out.of.memory|\boom|MemoryError|cannot allocate|heap space|(?:code|status)\W+137\b",
    ),
    "connections": Concept(
        rf"\bpool\b|too many (?:connections|clients)|max.connections|connections?\b.*{_SPENT}|{_SPENT}.*connections?",
        r"pool.*(?:exhausted|limit|timed? ?out|full|not available)|(?:timed? ?out|exhausted).*\bpool"
        r"|too many (?:connections|clients)|connection slots",
    ),
    "locks": Concept(r"deadlock|\block(?:s|ed|ing)?\b", r"deadlock|lock wait|is locked|obtain lock|lock timeout"),
    "files": Concept(r"file (?:descriptor|handle)|open files|\bfds?\b", r"too many open files|EMFILE"),
    "queries": Concept(
        r"\bind(?:ex|exes|ices)\b(?!\w| ?error| out)|slow quer|(?:table|seq\w*|full) scan|\bN\+1\b",
        r"slow quer|statement timeout|seq\w* scan|query (?:took|timed)|(?<![a-z])index(?![a-z])",
    ),
    "schema": Concept(
        r"(?:missing|without|forgot\w*|skipp\w+|unapplied).{0,30}(?:migrat|column)"
        r"|migration.{0,20}(?:not|never|n['’]t) ",
        r"does(?: not|n['’]t) exist|no such (?:column|table)|unknown column|undefined ?(?:column|table)",
    ),
    "cpu": Concept(r"\bcpus?\b", r"\bcpu\b"),
    "certificate": Concept(r"\bcert(?:ificate)?s?\b|\btls\b|\bssl\b", r"certificate|x509|CERT_|handshake"),
    "credentials": Concept(
        rf"{_KEY}.*(?:expir|revok|rotat|invalid|wrong)|(?:expir|revok|rotat|invalid|wrong).*{_KEY}",
        r"\b40[13]\b|unauthori[sz]ed|forbidden|authenticat|denied|credential|invalid.{0,12}(?:key|token|sign)|expired",
    ),
    "throttling": Concept(r"rate.?limit|throttl|\b429", r"\b429\b|rate.?limit|throttl|too many requests|quota"),
    "dns": Concept(r"dns\b|name resolution|resolver", r"\bdns\b|name resolution|not known|no such host|ENOTFOUND"),
    "traffic": Concept(
        r"traffic (?:spik|surg|burst|peak|doubl|tripl)|\bd?dos\b|flood|\bbots?\b|scrap(?:er|ing)|crawler|brute.?forc"
        r"|(?:spike|surge|burst|much|many|heavy|high|peak)\b.{0,20}\b(?:traffic|load|requests)"
        r"|stuffing|attack|hammer|load spike"
        r"|\b(?:blocked|banned) .*(?:\bip\b|address|\d+\.\d+\.\d+\.\d+)",
        r"is flooding|traffic (?:rose|from)|guessing passwords|failed password|invalid (?:user|password|credentials)",
    ),
    "dependency": Concept(
        r"upstream|downstream|provider|vendor|third.party|partner|dependency|gateway|outage|(?<!ed )\bdown\b"
        r"|unreachable|(?:not|n['’]?t|unable to|failed to) (?:reach|connect)"
        r"|unavailable|offline|tim(?:ed|ing) out|timeouts?|refus\w+|fail(?:ed)?[ -]?over"
        r"|network|crashed|died|fell over|went away|unresponsive"
        r"|not (?:respond|answer)|stopped (?:respond|answer|accept)",
        r"refused|unreachable|timed? ?out|ETIMEDOUT|deadline|connection reset|unavailable|bad gateway|\b50[234]\b"
        r"|\b429\b|rate.?limit|(?:not|unable to|failed to) connect|upstream",
    ),
    "release": Concept(
        r"deploy|releas|roll(?:ed|ing)?(?: \S+){0,3}[ -]?(?:back|out)|\bversion|\bbuild\b|\bshipped|revert|went back to"
    ),
    "change": Concept(r"\bcommit|\bchange|\bbug|regression|config|migration|\bflag\b|\bPR\b|\bmerge|refactor|typo"),
}
_NO_MECHANISMS = {"release", "change", "dependency"}
_EVERYDAY = {"cpu", "dns", "queries", "schema", "credentials", "throttling"}
"""Healthy records speak of these too."""
_COMPONENTS = {
    "database": r"database|\bdb\b|postgres|psycopg|\bpg\b|mysql|maria|mongo|sqlite|sqlalchemy|\brds\b|queuepool|:5432",
    "cache": r"cache|redis|memcache|valkey|:6379",
    "queue": r"\bqueue\b|kafka|rabbit|amqp|\bsqs\b|broker|pubsub",
    "payments": r"\bpay|\bcards?\b|\bpsp\b|stripe|adyen|acquirer|\bcharge|\bbank",
    "mail": r"mail|smtp|sendgrid",
    "sms": r"\bsms\b|twilio|vonage",
    "search": r"elastic|opensearch|solr",
    "objects": r"\bs3\b|bucket|object stor|\bgcs\b|minio",
    "edge": r"\bcdn\b|cloudflare|fastly|load.?balancer|\b[ae]lb\b",
    "identity": r"\bauth|\bsso\b|ldap|okta|oidc|identity",
}
_ANY_COMPONENT = re.compile(rf"\w*(?:{'|'.join(_COMPONENTS.values())})\w*", re.IGNORECASE)
_RELEASE = re.compile(
    r"(?<![\w.:/])(?:v?\d+\.\d+(?:\.\d+)?(?:-[a-z]\w*)?|(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40})"
    r"(?![\w%]|\.\d| ?(?:[ap]m|UTC|[GMT]i?B|s|sec\w*|hours?|min\w*)\b)",
    re.IGNORECASE,
)
_PROPER = re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[a-z][\w-]*(?:\.[a-z][\w-]*)+\b|\b[a-z]+(?:-[a-z]+)*-\d+\b", re.I)
_FAILING_PARTY = re.compile(
    r"(?i)(?:([a-z]+) )?([a-z]{3,})(?:['’]s)?(?: (?:service|api|provider|vendor|gateway|server|backend|cluster))?"
    r"(?= (?:(?:was|were|went|is|being) (?:down|unavailable|unreachable|offline|timing)|had an outage|timed|outage))"
)
_GENERAL = stems(
    """
    bad broken faulty buggy new latest recent earlier previous old afternoon morning evening night error errors fail
    failure failing problem issue incident service server host system api app application code request requests call
    calls went started began kept ran run out full filled down outage upstream downstream provider vendor third party
    partner external dependency unavailable unreachable deploy deployment deployed release released version rollout
    rolled rollback back revert reverted shipped pushed change changed commit bug regression introduced caused cause
    root around about right minutes side end their timing timed timeout timeouts threw throwing returned returning
    config configuration setting settings someone somebody something wrong did went made too got
    backend gateway cluster network main
    january february march april june july august september october november december warning warnings exception
    """
)


@dataclass(frozen=True)
class Claim:
    text: str

    @cached_property
    def concepts(self) -> set[str]:
        found = {name for name, concept in CONCEPTS.items() if re.search(concept.said, self.text, re.IGNORECASE)}
        return found | ({"release"} if self.releases else set())

    @cached_property
    def mechanisms(self) -> set[str]:
        """The concepts that leave a sign of their own in logs."""
        return self.concepts - _NO_MECHANISMS

    @cached_property
    def components(self) -> set[str]:
        return _components(self.text)

    @cached_property
    def releases(self) -> list[str]:
        """Those that are blamed. In "rolled back to 2.8.0" it is the good one that is named."""
        blamed = re.sub(
            r"(?i)((?:back|revert\w*|downgrad\w+).*?)\b(?:to|on) (?:release |version )?\S+", r"\1", self.text
        )
        blamed = re.sub(r"(?i)\b(?:at|from|since|around|until) \d\d?\.\d\d\b(?!\.\d)", "", blamed)
        return _RELEASE.findall(blamed)

    @cached_property
    def words(self) -> set[str]:
        return stems(_RELEASE.sub("", self.text)) - _GENERAL

    @cached_property
    def commits(self) -> list[str]:
        """Those that are blamed as commits, and not as the name of a release."""
        return re.findall(r"(?i)\bcommit ([0-9a-f]{7,40})\b", self.text)

    def shared_with(self, text: str) -> float:
        """How much of the claim the text shows: 0 for nothing, or for another thing of the same kind."""
        if self.names_another_than(text) or not all(self.shows(name, text) for name in self.mechanisms):
            return 0
        shared, details = self.words & stems(text), stems(_ANY_COMPONENT.sub("", self.text)) & self.words
        words, named = len(shared), bool(self.components or _proper_names(self.text))
        if details and not (details & shared or self.mechanisms or "dependency" in self.concepts):
            # The same system, but nothing of what is said about it.
            return 0
        score = 2 * len(self.mechanisms) + named + (words if named or words * 3 >= len(self.words) else 0)
        return score + 0.5 * ("dependency" in self.concepts and self.shows("dependency", text))

    def is_unlike(self, error: str) -> bool:
        """Whether it names one mechanism, and the error is the plain sign of another."""
        shown = {name for name in CONCEPTS.keys() - _NO_MECHANISMS - {"cpu", "queries"} if self.shows(name, error)}
        return bool(self.mechanisms and shown and not self.mechanisms & shown)

    def names_party_in(self, text: str) -> bool:
        """Whether it names a host, or a kind of system, that the text names too."""
        return any(h in text.lower() for h in _proper_names(self.text)) or bool(self.components & _components(text))

    def names_another_than(self, text: str) -> bool:
        """Whether it names a host, or a kind of system, that the text does not."""
        hosts, components = _proper_names(self.text), self.components
        if any(host in text.lower() for host in hosts):
            return False
        if self.mechanisms:
            # A full disk's error seldom says whose disk it is, so only a name of the same sort speaks against it.
            return bool(components and _components(text) and not components & _components(text))
        if hosts or components:
            return bool(hosts) or not components & _components(text)
        party = stems(" ".join(word for words in _FAILING_PARTY.findall(self.text) for word in words)) - _GENERAL
        return bool(party) and not any(name in text.lower() for name in party)

    @staticmethod
    def shows(concept: str, text: str) -> bool:
        return re.search(CONCEPTS[concept].shown, text, re.IGNORECASE) is not None


def mechanisms_shown(text: str) -> set[str]:
    return {name for name in CONCEPTS.keys() - _NO_MECHANISMS - _EVERYDAY if Claim.shows(name, text)}


def is_same_release(one: str, other: str) -> bool:
    shorter, longer = sorted((re.split(r"[@:/]", name.lower())[-1].removeprefix("v") for name in (one, other)), key=len)
    is_sha = re.fullmatch(r"[0-9a-f]{7,40}", shorter)
    return (
        longer.startswith(shorter)
        if is_sha
        else bool(re.search(rf"(?<![\d.]){re.escape(shorter)}(?:\.0)?(?![.\d])", longer))
    )


def _components(text: str) -> set[str]:
    return {name for name, signs in _COMPONENTS.items() if re.search(signs, text, re.IGNORECASE)}


def _proper_names(text: str) -> list[str]:
    return [name.lower() for name in _PROPER.findall(text) if len(name) > 3]
