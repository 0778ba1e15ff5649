"""The English in which questions are put. Any other word must come from the data."""

from inquest.ask.words import stems
from inquest.domain.ask import Rank

WHY = (
    r"why|how come|(?:root[ -])?caus(?:e[ds]?|ing)|reasons?|rca|diagnos\w+|explains?|explanation|behind|dr[io]ve[ns]?"
    r"|driving|wrong|account(?:s|ed)? for|responsible|blame|investigate|dig\w*|l(?:ed|eads?) to|contribut\w+"
    r"|analy[sz]e|what made|what hurt|what changed|checks?|playbook|troubleshoot|debug|culprit|the matter"
    r"|factors?|understand|deep.?dive"
)
WHAT_HAPPENED = r"happen\w*|went on|go(?:es|ing)? on|occur\w*|story|what(?: was| is|'s) up|took place|went down at"
HOW_DID_IT_GO = (
    r"how (?!many|much|often|long|about)\w+|how's|perform\w*|overview|summar\w+|sum up|recap|run.?down|report|brief"
    r"|update|walk|take me|talk me|tell me about|snapshot|picture|health|kpis?|look(?:ed)? like|zoom|drill|anything"
    r"|view|break.?down|lowdown|scorecard|stats|numbers|figures|metrics|situation|status|review|results?|details?"
    r"|issues?|problems?|trouble|things|day like"
)
FALL = r"drop\w*|f[ae]ll\w*|declin\w+|decreas\w+|dip\w*|slump\w*|shr[aiu]nk|plung\w+|(?:go|went|gone) down"
RISE = r"r[io]sen?|rising|increas\w+|jump\w*|spik\w+|surg\w+|gr[eo]w\w*|climb\w*|(?:go|went|gone|shot) up"
LOW, HIGH = r"down|low(?:er)?|fewer|few|less", r"up|high(?:er)?|more"
_THAN_USUAL = r"(?:than|to|with|vs|from) (?:usual|normal|(?:the |its )?baseline)"
CHANGE = rf"{FALL}|{RISE}|chang\w+|improv\w+|worsen\w*|g[eo]t\w* (?:worse|better)|{_THAN_USUAL}"
SINCE_WHEN = r"since when|when(?= (?:did|does|has|have) .*\b(?:start|beg[iau]n))"
STARTING = r"(?:start(?:ed)?|beg[iau]n)(?: getting| being| to get| to be| to)?"
RANKS: dict[Rank, str] = {
    "worst": r"worst|worse|poorest|weakest|struggl\w+|under.?perform\w*|problematic|badly|poorly|bad|poor",
    "best": r"best|strongest|better",
    "highest": r"highest|most|top|largest|biggest|busiest|longest|slowest|peak(?:ed)?|greatest",
    "lowest": r"lowest|least|fewest|smallest|quietest|shortest|fastest|quickest|bottom",
}
SHARE = r"percent(?:age)?|share|proportion|fraction|pct|rate|%"
HOW_MANY = r"how many|number of|count(?: of)?"
THERE = r"(?<!were )(?<!was )(?<!are )(?<!is )there"
REFERS_BACK = rf"that|those|these|its?|their|them|they|then|same|other|{THERE}"
CONTINUES = r"^(?:and|also|now|ok(?:ay)?|so|but|what about|how about|same|only|just)"
EVERYTHING = r"overall|altogether|everywhere|company.wide|all.time|(?:whole|entire) (?:period|data(?:set)?)|ever"
FUTURE = r"will|tomorrow|predict|next (?:week|month|quarter|year)|what if|going to"
COUNTS = {word: at for at, word in enumerate("two three four five six seven eight nine ten".split(), 2)}

CUES = "|".join([WHY, WHAT_HAPPENED, CHANGE, EVERYTHING, *RANKS.values(), "high(?:er)?|low(?:er)?"])
IDIOMS = (
    r"(?:break|drill|sum|pull|look|bring|add)(?:s|ed)?(?: \w+)? (?:up|down)|(?:not|no) (?:do |go )?(?:so )?well"
    r"|(?:a |the )?(?:first|last) question|break.?down|one of|how much|(?:so|as|how) many|in all|more about"
    r"|(?:that|a|same|the) time|amount of|how good|i am"
)

COMMON = stems(
    """
    a about across actually again against all along also an and another any are around as at be been being between both
    break bring broken but by came can chart combined come compare comparison could count d data dataset date day did
    difference display do does doing done down during each earn end entire even every exactly far fetch figure find for
    from full gave generate get give go goes going gone got graph had handle has have hello help here hey hi hit hour
    how i in instead into is it its just kindly know let level like line list ll log look m made make me might much my
    need now number of ok okay on one only or other our out over please plot process pull put quick rank re reach really
    receive record register relative rest run s same saw say see separately serve should show side so some specific
    specifically split stand still stood t table take tell term than thank that the their them then there these they
    this those through throughout till to told too took until up us ve versus volume vs want was way we went were what
    when where which while whole wise with within would yes you your
    """
)
"""Words that never change which figure is meant."""

TRADE = stems("sell sold buy bought place spend spent")
"""Verbs that say nothing more once the metric is named."""

SMALL_TALK = stems(
    """
    abnormal afternoon alright analysis anomaly anything area assess assessment awful back bad based because behave
    behavior behaviour big brief briefly business busy chain check clock closer company concern context curious deal
    deep deeper describe detail disaster dive drill else especially evaluate even event everything examine experience
    fare fine focus further gist good granular great hard headline health high hold horrible idea if incident info
    information insight inspect interesting issue key kind kpi lag lately little location lot low lowdown main major
    many matter mess messy metric miss more narrate network no notable odd off once operation operational ops outcome
    outline overall overview particular perform performance period picture place play please poor poorly problem
    progress quickly rather recap report result review rough run rundown scorecard segment sense shape sharp sharply
    sheet shift showing simple site situation sla slot smooth snapshot something sorry stack start stat state statistic
    status step story strange strong study stuff such sudden suddenly suffer summarise summarize summary talk target
    terrible thing time today tough trace trouble turn understand unfold unusual update very view walk weak weakness
    weird well whether window wonder zoom
    """
)
"""Words that do not change an open question, such as how something did."""
