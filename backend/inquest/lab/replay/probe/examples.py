"""What is known of the requests that the app takes."""

from dataclasses import dataclass, field

from .clues import Request, is_same_endpoint, succeeded, words_of
from .payloads import positions
from .steps import is_about


@dataclass
class Examples:
    """Requests that the project's tests send, or that its routes describe."""

    requests: list[Request] = field(default_factory=list)
    credentials: list[dict[str, str]] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    """The names that the project's code gives to headers."""

    def like(self, request: Request) -> list[Request]:
        """The closest first: those that share the logged values, and succeed."""
        logged = {str(value) for value in request.values.values()}

        def distance(example: Request) -> tuple[bool, bool, int]:
            shared = sum(str(value) in logged for _, value in positions(example.body))
            is_same_refusal = example.status == request.status and 400 <= (request.status or 0) < 500
            return not is_same_refusal, not succeeded(example.status), -shared

        return sorted((each for each in self.requests if is_same_endpoint(each, request)), key=distance)

    def creators(self, noun: frozenset[str]) -> list[Request]:
        found = [each for each in self.requests if is_about(noun, words_of(each.adds_to.rpartition("/")[2]))]
        return sorted(found, key=lambda each: (not succeeded(each.status), each.endpoint.count("*")))
