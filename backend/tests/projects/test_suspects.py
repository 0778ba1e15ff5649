from inquest.analysis.suspects import Clues, rank_commits
from inquest.domain.logs import Frame, StackTrace
from inquest.sources.git import GitRepository

RATES = "def zone_for(country):\n    return {}\n\n\ndef cents_for(country):\n    return zone_for(country).cents + {}\n"
OWN_FRAME = Frame(path="/srv/rates.py", line=6, function="cents_for")


def suspects(repo, healthy, message, *library_frames):
    stack = StackTrace(error_type="Error", message=message, frames=[OWN_FRAME, *library_frames])
    clues = Clues(stacks=[stack], messages=[message], healthy_revision=healthy)
    return {commit.subject: suspect for commit, suspect in rank_commits(GitRepository(repo.path), "HEAD", clues, [])}


def test_a_line_that_meets_none_is_not_blamed_while_its_supplier_changed_too(repo):
    healthy = repo.commit("Start", {"rates.py": RATES.format("ZONES.get(country, WORLD)", 1)})
    supplier = repo.commit("Tidy", {"rates.py": RATES.format("ZONES.get(country)", 1)})
    repo.commit("Add a fee", {"rates.py": RATES.format("ZONES.get(country)", "FEE")})
    message = "'NoneType' object has no attribute 'cents'"
    both_new = suspects(repo, healthy, message)
    assert not both_new["Add a fee"].tied
    assert "it changed zone_for(), whose result the failing line uses" in both_new["Tidy"].reasons
    assert suspects(repo, supplier, message)["Add a fee"].tied


def test_a_bump_of_the_package_that_raises_outranks_an_edit_of_its_caller(repo):
    healthy = repo.commit("Start", {"rates.py": RATES.format("None", 1), "requirements.txt": "geo-zones==1.0\n"})
    repo.commit("Bump", {"requirements.txt": "geo-zones==2.0\n"})
    repo.commit("Add a fee", {"rates.py": RATES.format("None", "FEE")})
    found = suspects(repo, healthy, "bad zone", Frame(path="/env/site-packages/geo_zones/api.py", function="cents"))
    assert (list(found), found["Add a fee"].tied) == (["Bump", "Add a fee"], False)


def test_another_number_does_not_explain_an_unknown_name(repo):
    healthy = repo.commit("Start", {"rates.py": RATES.format("None", 1)})
    repo.commit("Raise the fee", {"rates.py": RATES.format("None", 2)})
    assert not suspects(repo, healthy, "'Zone' object has no attribute 'cents'")["Raise the fee"].tied
    assert suspects(repo, healthy, "integer out of range")["Raise the fee"].tied
