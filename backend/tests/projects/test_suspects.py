from inquest.analysis.suspects import Clues, rank_commits
from inquest.domain.logs import Frame, StackTrace
from inquest.sources.git import GitRepository

RATES = "def zone_for(country):\n    return {}\n\n\ndef cents_for(country):\n    return zone_for(country).cents + {}\n"


def test_a_line_that_meets_none_is_not_blamed_while_its_supplier_changed_too(repo):
    healthy = repo.commit("Start", {"rates.py": RATES.format("ZONES.get(country, WORLD)", 1)})
    supplier = repo.commit("Tidy", {"rates.py": RATES.format("ZONES.get(country)", 1)})
    repo.commit("Raise the fee", {"rates.py": RATES.format("ZONES.get(country)", 2)})
    frames = [Frame(path="/srv/rates.py", line=6, function="cents_for")]
    stack = StackTrace(error_type="AttributeError", message="'NoneType' object has no attribute 'cents'", frames=frames)

    def suspects(since):
        clues = Clues(stacks=[stack], healthy_revision=since)
        return {
            commit.subject: suspect for commit, suspect in rank_commits(GitRepository(repo.path), "HEAD", clues, [])
        }

    both_new = suspects(healthy)
    assert not both_new["Raise the fee"].tied
    assert "it changed zone_for(), whose result the failing line uses" in both_new["Tidy"].reasons
    assert suspects(supplier)["Raise the fee"].tied
