"""Takes over a pytest session: reads the job beside this file, and prints the answer."""

import dataclasses
import json
import os
import sys
from pathlib import Path

import pytest

from .job import ANSWER_MARK, Answer, Job, restore
from .runner import Runner
from .search import Search


@pytest.hookimpl(tryfirst=True)
def pytest_collection() -> bool:
    """Each fork collects its own test; a session can collect only once."""
    return True


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    job: Job = restore(Job, json.loads(Path(__file__).with_name("job.json").read_text(encoding="utf-8")))
    sys.dont_write_bytecode = True
    result = os.fdopen(os.dup(1), "w")
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    runner = Runner(session)
    if job.repeat:
        answer = Answer([dataclasses.replace(trial, seen=runner.together(trial.scripts)) for trial in job.repeat])
        answer.is_cut_short = runner.has_timed_out
    else:
        answer = Search(runner, job).run()
    for trial in answer.trials:
        for seen in trial.seen:
            seen.exchanges = seen.exchanges if job.repeat else []
    print(f"\n{ANSWER_MARK}{json.dumps(dataclasses.asdict(answer), default=str)}", file=result, flush=True)
    return True
