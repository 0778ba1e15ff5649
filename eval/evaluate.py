"""Measures Inquest on a suite of cases. See docs/evaluation.md."""

import argparse
import importlib
import inspect
import pkgutil
import sys
from pathlib import Path

import suites
from harness.options import Options
from harness.publishing import ROOT, code_state, publish, render_result, stamp, write_page
from inquest.domain.errors import BadInputError, InquestError
from inquest.domain.evaluation import SuiteResult
from inquest.settings.environment import Environment


def parse_arguments(argv: list[str] | None) -> argparse.Namespace:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__) if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", choices=names, help="default: paystream, or with --cases, that folder's cases")
    parser.add_argument("--cases", type=Path, metavar="DIR", help="a folder of cases, or the data that --suite reads")
    parser.add_argument("--only", action="append", default=[], metavar="ID", help="cases whose id holds this; repeats")
    parser.add_argument("--quick", action="store_true", help="a few cases only")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="cases at once; more than 1 inflates times")
    parser.add_argument("--reports", type=Path, metavar="DIR", help="keep each case's report there")
    parser.add_argument("--check", action="store_true", help="exit with 1 if any case fails")
    parser.add_argument("--write", action="store_true", help="store the result and regenerate docs/results.md")
    parser.add_argument("--page", action="store_true", help="only regenerate docs/results.md")
    arguments = parser.parse_args(argv)
    if arguments.write and (arguments.only or arguments.quick):
        parser.error("--write publishes whole suites only; drop --only and --quick")
    if arguments.jobs < 1:
        parser.error("--jobs must be 1 or more")
    return arguments


def measure(arguments: argparse.Namespace) -> SuiteResult:
    name = arguments.suite or ("cases" if arguments.cases else "paystream")
    sys.path.append(str(ROOT))  # where the default suite finds PayStream
    suite = importlib.import_module(f"suites.{name}")
    options = Options(arguments.only, arguments.quick, arguments.jobs, arguments.cases, arguments.reports)
    flags = [f"--suite {name}", *(f"--only {pattern}" for pattern in options.only)]
    flags += ["--cases DIR"] * bool(options.cases) + ["--quick"] * options.quick
    flags += [f"--jobs {options.jobs}"] * (options.jobs > 1)
    state = code_state()
    return stamp(
        suite.run(options),
        state,
        suite=name,
        title=suite.TITLE,
        reasoner=getattr(suite, "REASONER", None) or Environment().model or "analyst",
        description=inspect.getdoc(suite) or "",
        command=" ".join([".venv/bin/python eval/evaluate.py", *flags]),
    )


def main(argv: list[str] | None = None) -> int:
    arguments = parse_arguments(argv)
    if arguments.page:
        write_page()
        return 0
    try:
        result = measure(arguments)
    except InquestError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, BadInputError) else 1
    print(render_result(result))
    if arguments.write:
        publish(result)
    return 1 if arguments.check and result.failures else 0


if __name__ == "__main__":
    sys.exit(main())
