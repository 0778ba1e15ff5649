import attr


@attr.s
class Limits:
    seconds = attr.ib()


@attr.s
class Job:
    limits = attr.ib(converter=lambda given: Limits(given["timeout"]))


job = attr.evolve(Job({"timeout": 5}), limits={"timeout": 9})
assert job.limits == Limits(9), job
