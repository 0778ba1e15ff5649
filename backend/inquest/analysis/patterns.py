"""Regular expressions that a user or a model wrote."""

import re

from inquest.domain.errors import BadInputError

_NESTED_REPEAT = re.compile(r"\((?:[^()\\]|\\.)*(?<!\\)[+*}]\??\)[+*{]")


def safe_pattern(pattern: str) -> re.Pattern[str]:
    if _NESTED_REPEAT.search(pattern[:1000]):
        raise BadInputError("The pattern repeats a group that ends in a repeat, which can run for ever; simplify it.")
    try:
        # A leading or trailing .* changes no result, but makes the search quadratic.
        return re.compile(re.sub(r"^\.\*\??(?![+*])|(?<!\\)\.\*$", "", pattern), re.IGNORECASE | re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise BadInputError(f"The pattern is not a regular expression ({error}); escape its punctuation.") from None
