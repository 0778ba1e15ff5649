"""The English in which questions are put. Any other word must come from the data, or is reported as not understood."""

from inquest.ask.words import stems
from inquest.domain.ask import Rank

WHY = (
    r"why|how come|caus(?:e[ds]?|ing)|reasons?|rca|diagnos\w+|explains?|behind|dr[io]ve[ns]?|driv(?:ing|ers?)|wrong"
    r"|accounts? for|accounted for|responsible|blame|investigate|dig into|l(?:ed|eads?) to|contribut\w+|analy[sz]e"
    r"|what made|what hurt|what changed|checks?"
)
WHAT_HAPPENED = r"happen\w*|went on|go(?:es|ing)? on|occur\w*|story|what was up|took place"
FALL = r"drop\w*|f[ae]ll\w*|declin\w+|decreas\w+|dip\w*|down|low(?:er)?|slump\w*|shr[aiu]nk|plung\w+|fewer"
RISE = r"r[io]se|rising|increas\w+|jump\w*|spik\w+|surg\w+|up|high(?:er)?|gr[eo]w\w*|climb\w*"
RANKS: dict[Rank, str] = {
    "worst": r"worst|worse|poorest|weakest|struggl\w+|underperform\w*|problematic|badly|poorly",
    "best": r"best|strongest|better",
    "highest": r"highest|most|top|largest|biggest|busiest|longest|slowest|peak(?:ed)?|max(?:imum)?",
    "lowest": r"lowest|least|fewest|smallest|quietest|shortest|fastest|bottom|minimum",
}
REFERS_BACK = r"that|those|its?|their|them|they|then|same|other|this|(?<!were )(?<!was )(?<!are )(?<!is )there"
CONTINUES = r"^(?:and|also|now|ok(?:ay)?|so|but|what about|how about|same)"
EVERYTHING = r"overall|altogether|everywhere|company.wide|all time|whole period|entire period"
FUTURE = r"will|tomorrow|predict|next (?:week|month|quarter|year)|what if|going to"

COMMON = stems(
    """
    a about above across actually after again against all along also altogether amount an and any anything are area
    around as at average avg awful back bad based be because been before being below between both break breakdown
    brief busy but by came can chain change chart come company compare comparison could count d daily data date day
    deep detail did difference different dive do does doing done down drill during each early else end entire
    especially even ever every everything everywhere exactly except excluding experience far fare figure find first
    for from full gave get give go goes going gone good got graph had handle happen has have health hello help here
    hey hi hit hold hour hourly how i if in insight instead into is issue it its just key kind know kpi last late
    lately let level like line list ll location look lot m made main major make many me mean median metric might more
    much my need next no normal not now number of off ok okay on once one only operation operational ops or other our
    out over overall overview pct per percent percentage perform performance period picture place please plot poor
    problem pull put quick rank rate rather ratio re really recap recent record relative report rest result review
    root rough row run rundown s said same saw say see segment separately share sharp sharply should show side since
    site situation slow snapshot so some something specific specifically split stack start stat statistic status still
    strong such sudden suddenly suffer sum summarise summarize summary t table take tell terms terrible than thank
    that the their them then there these they thing this those through throughout till time timeline to told too total
    trend trouble turn under understand until unusual up us usual value ve versus very view volume vs walk want was
    way we weak week well went were what when where whether which while who whole wise with within without would yes
    you your zoom
    """
)
