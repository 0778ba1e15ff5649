"""Finds the point in a series of requests from which one answer became more common."""

import math

_BY_CHANCE = 0.01
_PLACES_TRIED = 50


def start_of_a_rise(series: list[bool]) -> int | None:
    """The index after which so many of the true values stand that chance is unlikely to have put them there."""
    places = [index for index, is_true in enumerate(series) if is_true]
    chances = [
        # Each further place that is tried is another chance of a fluke.
        ((earlier + 1) * _chance_of_at_most(earlier, len(places), place / len(series)), place)
        for earlier, place in enumerate(places[:_PLACES_TRIED])
        if place
    ]
    chance, place = min(chances, default=(1, 0))
    return place if chance < _BY_CHANCE else None


def _chance_of_at_most(count: int, draws: int, share: float) -> float:
    return sum(math.comb(draws, k) * share**k * (1 - share) ** (draws - k) for k in range(count + 1))
