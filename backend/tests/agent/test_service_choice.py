import pytest

from inquest.domain.incident import Incident
from inquest.settings.project import Service
from tests.support.investigating import investigate


@pytest.mark.parametrize(
    ("description", "suspect"),
    [("A rapid rise of failures in billing", "Change billing"), ("The API fails to reach billing", "Change api")],
)
def test_suspects_come_from_the_service_that_is_named_first_as_a_word(repo, description, suspect):
    repo.commit("Start", {"README.md": ""})
    commits = {
        f"Change {name}": repo.commit(f"Change {name}", {f"{name}/main.py": "x = 1\n"}) for name in ("api", "billing")
    }
    services = {name: Service(root=name) for name in ("api", "billing")}
    report = investigate(Incident(description=description, use_lab=False), repo=repo.path, services=services)
    assert {each.commit for each in report.suspects} & set(commits.values()) == {commits[suspect]}
