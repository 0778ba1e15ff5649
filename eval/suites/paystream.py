"""PayStream is this project's own sample service: eight seeded bugs, each described once precisely and once vaguely,
three causes outside the code that follow an innocent deploy, and four healthy days. No case gives a reproduction."""

from harness.figures import summarise
from harness.grading import grade_cases
from harness.options import Options
from inquest.domain.evaluation import Measurement
from paystream.builder.build import cases_of
from paystream.builder.scenario import load_scenarios

TITLE = "PayStream"
QUICK = ("null-webhook-vague", "gateway-timeouts", "healthy-deploy")
TARGETS = {
    "commit": 1,
    "fix": 14 / 16,
    "blameless": 1,
    "no_fault": 1,
    "false_fixes": 0,
    "citations": 100,
    "evidence": 90,
    "seconds": 20,
}
NOTE = (
    "Inquest was developed with these cases at hand, and their expectations are model-labelled. "
    "They show that the whole path works, not how it fares on a service that it has never seen."
)


def run(options: Options) -> Measurement:
    scenarios = load_scenarios()
    chosen = options.select((name for scenario in scenarios for name in scenario.descriptions_by_case), QUICK)
    needed = [scenario for scenario in scenarios if scenario.descriptions_by_case.keys() & chosen]
    cases = [case for built in options.map(cases_of, needed) for case in built if case.id in chosen]
    return summarise(grade_cases(cases, options), TARGETS).model_copy(update={"notes": [NOTE]})
