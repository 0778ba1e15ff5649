"""Decides what is to be measured: what was named, a share of it, or what the conversation implies."""

from inquest.ask import meanings
from inquest.ask.measures import derive
from inquest.ask.metrics import row_count
from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.bounds import Limit
from inquest.ask.reading.context import continues
from inquest.ask.reading.quantities import Quantity
from inquest.ask.reading.remainder import UnanswerableError
from inquest.ask.reading.said import Said
from inquest.ask.reading.shares import is_the_part, take_part
from inquest.ask.words import spoken, stems
from inquest.domain.ask import Bound, Focus, Measure, Scope


def apply_limits(said: Said) -> list[Bound]:
    """In a list of events a limit picks rows, and joins the scope. Those that pick among groups are returned."""
    splits, having = said.splits, []
    for limit, quantity in [(limit, _limited_by(said, limit)) for limit in said.limits]:
        column, has_groups = quantity.metric.column, bool(splits.keys or splits.counted)
        names_rows = any(each.metric == said.subject.size for each in said.quantities)
        is_summary = said.rest.question[: quantity.start].lower().endswith(("average ", "total "))
        if column and said.sheet.lists_events and (names_rows or not has_groups) and not is_summary:
            said.named.bounds.append(limit.on(quantity.metric).model_copy(update={"name": column}))
            said.quantities = [each for each in said.quantities if each is not quantity]
        elif has_groups:
            having.append(limit.on(derive(quantity.measure, said.subject, said.named)))
        else:
            raise UnanswerableError("Say what the limit picks: which days, which hours, or which of a segment.")
    if having and splits.counted:
        splits.keys, splits.counted = [*splits.keys, splits.counted], None
    return having


def _limited_by(said: Said, limit: Limit) -> Quantity:
    in_its_unit = [each for each in said.subject.metrics if limit.unit and limit.is_unit_of(each)]
    if len(in_its_unit) == 1 and all(each.metric != in_its_unit[0] for each in said.quantities):
        said.quantities.append(Quantity(in_its_unit[0], limit.start, limit.end))
        return said.quantities[-1]
    following = [each for each in said.quantities if each.start == limit.end + 1]
    preceding = [each for each in said.quantities if each.end <= limit.start]
    if not following and not preceding:
        raise UnanswerableError(f"I cannot tell which metric is to be held against {limit.value:g}.")
    return (following or preceding[-1:])[0]


def divide_averages(said: Said) -> None:
    """The average per day is one figure, whereas the orders per day are one for each day."""
    keys = [key for key in said.splits.rates if key in said.sheet.times or not said.sheet.lists_events]
    averaged = [each for each in said.quantities if each.function == "average" and each.metric.adds_up]
    if keys and averaged:
        said.splits.keys.remove(keys[0])
        for each in averaged:
            each.per = keys[0]


def choose_measures(said: Said, focus: Focus, has_limits: bool) -> list[Measure]:
    rest, size = said.rest, said.subject.size
    found = said.quantities if has_limits else _without_mere_nouns(said, focus)
    if focus.rank in ("highest", "lowest") and not focus.group:
        for each in found:
            each.function = each.function or ("maximum" if focus.rank == "highest" else "minimum")
    if counted := said.splits.counted:
        if any(each.metric != size for each in found) or said.of_kind("check"):
            raise UnanswerableError(f"To count by {spoken(counted)}, give a limit, such as over 100.")
        return [Measure(name=counted, function="distinct")]
    if rest.has(english.SHARE):
        if all(each.metric.unit == "number" for each in found):
            if found and found[-1].metric != size and is_the_part(rest, found[-1]):
                return _rate_of(said, found)
            return _share(said, focus, [each.metric.name for each in found])
        found = sorted(found, key=lambda each: each.metric.unit == "number")
    measures = [each.measure for each in found] or ([] if said.of_kind("check") else _implied(said, focus))
    mishaps = [column for column, values in said.named.values.items() if stems(" ".join(values)) <= meanings.MISHAPS]
    if focus.view == "why" and mishaps and size and measures == [Measure(name=size.name)]:
        # More failures may only mean more attempts, so their rate is what is explained.
        return _with_its_terms(size.name, Scope(values={mishaps[0]: said.named.values.pop(mishaps[0])}))
    return measures


def _without_mere_nouns(said: Said, focus: Focus) -> list[Quantity]:
    """Neither "the rating of urgent tickets" nor "how did tickets do" asks how many tickets there were."""
    rest, found = said.rest, said.quantities
    others = [each for each in found if each.metric != said.subject.size or each.per]
    uncountable = [each for each in others if said.sheet.lists_events or each.metric.weight]
    if said.counts and uncountable and others != found and not rest.has("and"):
        raise UnanswerableError(f"To count by {uncountable[0].metric.name}, give a limit, such as over 100.")
    if not said.sheet.lists_events:
        return found
    is_open = rest.has(english.HOW_DID_IT_GO) and focus.view == "figures" and not focus.group
    return others if not said.counts and (others or is_open) else found


def _share(said: Said, focus: Focus, names: list[str]) -> list[Measure]:
    is_of_rows = said.sheet.lists_events or said.named.flags
    names = names or ([row_count(said.sheet).name] if is_of_rows else [each.name for each in said.before.measures[:1]])
    part = take_part(said.rest, said.mentions, said.named)
    if len(names) != 1 or (part == Scope() and (not focus.group or said.rest.has("rate"))):
        raise UnanswerableError("I find no such rate in the data, and cannot tell what is a share of what.")
    return _with_its_terms(names[0], part)


def _rate_of(said: Said, found: list[Quantity]) -> list[Measure]:
    part, whole = found[-1].metric, found[0].metric if found[1:] else said.subject.size
    if whole is None:
        raise UnanswerableError(f"Say what {part.name} is a share of.")
    rates = [each for each in said.subject.metrics if each.weight == whole.sql and each.sql.startswith(part.sql)]
    rate = Measure(name=rates[0].name) if rates else Measure(name=part.name, per=whole.name)
    return [rate, Measure(name=part.name), Measure(name=whole.name)]


def _with_its_terms(name: str, part: Scope) -> list[Measure]:
    """A share, and the two figures that it comes from."""
    above = [Measure(name=name, part=part, function="total")] if part != Scope() else []
    return [Measure(name=name, part=part), *above, Measure(name=name)]


def _implied(said: Said, focus: Focus) -> list[Measure]:
    rest, named, earlier, size = said.rest, said.named, said.before.measures, said.subject.size
    functions = list(said.functions.values())
    if said.counts and (said.sheet.lists_events or named.flags):
        return [Measure(name=row_count(said.sheet).name)]
    if functions and earlier and not earlier[0].part and not said.of_kind("column"):
        return [Measure(name=earlier[0].name, function=functions[-1])]
    if set(functions) - {"total"}:
        raise UnanswerableError("Say which metric you mean.")
    outcomes = stems(" ".join(each.value for each in said.mentions)) & meanings.OUTCOMES
    is_about_rows = said.sheet.lists_events and bool(named.flags or named.bounds or outcomes)
    if size and (is_about_rows or rest.has("busiest|quietest|busy|biggest|largest|smallest|so many")):
        return [Measure(name=size.name)]
    if earlier and _keeps_its_measures(said, focus):
        return _with_the_part_now_named(earlier, named)
    is_ranked_by_size = focus.rank in ("highest", "lowest") and focus.group
    return [Measure(name=size.name)] if size and (said.counts or is_ranked_by_size) else []


def _with_the_part_now_named(measures: list[Measure], named: Scope) -> list[Measure]:
    """After the North's share, "and the South?" asks for the South's."""
    part = measures[0].part
    values = {column: named.values.pop(column) for column in (part.values if part else []) if column in named.values}
    return [
        each.model_copy(update={"part": each.part.model_copy(update={"values": each.part.values | values})})
        if each.part
        else each
        for each in measures
    ]


def _keeps_its_measures(said: Said, focus: Focus) -> bool:
    rest = said.rest
    is_open = rest.has(f"{english.WHAT_HAPPENED}|{english.HOW_DID_IT_GO}|wrong") and not rest.has(
        r"compar\w+|break.?down"
    )
    if rest.has(english.EVERYTHING) or (is_open and focus.view != "change"):
        return False
    digs_deeper = focus.view != "figures" or focus.group or said.counts or said.baseline
    return continues(rest) or bool(digs_deeper and not said.of_kind("value"))
