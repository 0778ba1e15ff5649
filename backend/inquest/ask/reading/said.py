"""What a question says, before it is interpreted. Each step takes the words that it understands."""

from inquest.ask.dataset import Subject
from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.bounds import take_count, take_limits
from inquest.ask.reading.context import pointed_at
from inquest.ask.reading.days import Calendar, take_weekdays
from inquest.ask.reading.hours import take_hours
from inquest.ask.reading.names import Kind, Mention, take_names, take_near_values, take_negations
from inquest.ask.reading.quantities import take_functions, take_quantities
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.reading.splits import take_splits
from inquest.ask.words import spoken
from inquest.domain.ask import Focus, Period, Scope


class Said:
    def __init__(self, question: str, subject: Subject, before: Focus, prose: str) -> None:
        self.subject, self.sheet, self.before = subject, subject.sheet, before
        self.rest = rest = Remainder(question)
        self.counts = rest.has(english.HOW_MANY)
        self.named = Scope()
        self.baseline: Period | None = None

        self.mentions = take_names(rest, subject)
        self.asks_since_when = bool(self.sheet.days and rest.take(english.SINCE_WHEN))
        if self.asks_since_when:
            rest.take(english.STARTING)
        self.limits = take_limits(rest)
        self.top = take_count(rest)
        self.functions = take_functions(rest)
        if rest.has(english.FUTURE):
            raise UnanswerableError("I can only say what the data holds, not what will or would happen.")
        self._take_times(prose)
        near, self.guesses = take_near_values(rest, subject)
        self.mentions += near
        take_negations(rest, self.mentions)
        self.splits = take_splits(rest, self.sheet, self.mentions)
        self.quantities = take_quantities(rest, subject, self.mentions, self.functions)
        self._restrict()

    def of_kind(self, kind: Kind) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind == kind]

    def _take_times(self, prose: str) -> None:
        sheet, rest, named = self.sheet, self.rest, self.named
        if sheet.days:
            named.weekdays = take_weekdays(rest)
            try:
                periods = Calendar(sheet.days, self.before.scope.period).take_periods(rest)
            except (OverflowError, ValueError) as error:
                raise UnanswerableError("That date is beyond the calendar.") from error
            named.period, self.baseline = self._current_and_baseline(periods)
        named.hours = take_hours(rest, prose)
        if named.hours and "hour" not in sheet.axes:
            raise UnanswerableError(f"{sheet.table.name} has no hours or times of day.")

    def _current_and_baseline(self, periods: list[Period]) -> tuple[Period | None, Period | None]:
        if len(periods) > 2:
            raise UnanswerableError("I can compare two periods at a time; ask about a range, day by day.")
        if len(periods) == 2:
            earlier, later = sorted(periods, key=lambda period: period.first)
            is_ordered = self.rest.has(r"than|vs|versus|compared|against|relative")
            return (periods[0], periods[1]) if is_ordered else (later, earlier)
        refers = r"(?:that|it|this) compare|than|^(?:and )?(?:vs|versus|compared?(?: that| it)? (?:to|with))"
        if periods and self.before.scope.period and self.rest.has(refers) and not self.of_kind("value")[1:]:
            return self.before.scope.period, periods[0]
        return (periods[0] if periods else None), None

    def _restrict(self) -> None:
        sheet, named, values = self.sheet, self.named, self.of_kind("value")
        for column in dict.fromkeys(each.name for each in values):
            wanted = [each.value for each in values if each.name == column and not each.is_negated]
            unwanted = {each.value for each in values if each.name == column and each.is_negated}
            named.values[column] = [
                each for each in dict.fromkeys(wanted or sheet.segments[column]) if each not in unwanted
            ]
            if not named.values[column]:
                raise UnanswerableError(f"That leaves no {spoken(column)}.")
        named.flags = {each.name: not each.is_negated for each in self.of_kind("flag")}
        named.values = pointed_at(self.rest, sheet, self.before, self.splits) | named.values
        has_a_list = any(len(values) > 1 for values in named.values.values())
        if self.rest.has("or") and not has_a_list and len(named.values) + len(named.flags) + len(self.limits) > 1:
            raise UnanswerableError('I cannot join different conditions with "or"; ask about each.')
