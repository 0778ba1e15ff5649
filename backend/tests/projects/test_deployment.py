import pytest

from tests.support.investigating import investigate, write_log


@pytest.mark.parametrize(
    ("announced", "runs", "is_gap"),
    [("release 1.9.0", "v1.9.0", False), ("release 2.0.0", "v1.8.0", True), ("redis version 7.2.1", "v1.8.0", False)],
)
def test_the_logs_name_the_revision_or_a_release_that_is_missing(repo, tmp_path, announced, runs, is_gap):
    for tag in ("v1.8.0", "v1.9.0", "undeployed"):
        repo.commit(tag, {"shop.py": f"# {tag}"}), repo.git("tag", tag)
    log = write_log(tmp_path / "app.log", f"INFO using {announced}", usual=["INFO serving release 1.8.0"])
    report = investigate("Orders fail", repo=repo.path, logs=[log])
    assert report.revision == repo.git("rev-parse", runs)
    assert ("Unknown release" in [gap.what for gap in report.gaps]) == is_gap
