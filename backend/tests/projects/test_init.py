import json
import sys
import tomllib

import pytest

from inquest.domain.errors import BadInputError
from inquest.service.onboarding import add_to_file, draft_project
from inquest.settings.config import Config, load_config
from tests.support.server import run_inquest
from tests.support.waiting import require_program

TEST = "def test_it():\n    assert True\n"
DJANGO_TEST = "from django.test import TestCase\n"


def draft(repo, files, name=None):
    repo.commit("Start", files)
    return draft_project(Config(), str(repo.path), name, [], None)


def test_a_single_project_needs_no_services(repo):
    files = {"pyproject.toml": "", "shop/__init__.py": "", "tests/test_it.py": TEST, "docs/requirements.txt": "redis"}
    table = tomllib.loads(draft(repo, {**files, "docs/conf.py": ""}).toml)
    assert table == {"projects": {"repo": {"repo": str(repo.path), "test_command": "python -m pytest -q"}}}


def test_a_monorepo_is_split_into_services_with_what_each_needs(repo):
    found = draft(
        repo,
        {
            "requirements/base.txt": "Django\npsycopg[binary]==3.2.3\n# redis comes later\n",
            "libs/money/pyproject.toml": "",
            "libs/money/src/money/__init__.py": "import rounding\n",
            "libs/money/tests/test_it.py": TEST,
            "libs/rounding/__init__.py": "",
            "libs/unused/__init__.py": "",
            "services/billing/manage.py": "",
            "services/billing/requirements.txt": "-r ../../requirements/base.txt\n",
            "services/billing/site/settings/test.py": 'H = os.getenv("POSTGRES_HOST")\nK = os.environ["BANK_KEY"]\n',
            "services/billing/bills/tests.py": DJANGO_TEST + "from money import Money\n",
            "services/web/package.json": json.dumps({"scripts": {"test": "jest"}, "dependencies": {"ioredis": "5"}}),
            "services/web/index.js": "connect(process.env.CACHE_URL)\n",
        },
    )
    billing, web = found.project.services.values()
    assert list(found.project.services) == ["billing", "web"]
    assert billing.shared == ["libs/money", "libs/rounding", "requirements/base.txt"]
    assert billing.test_command == "python manage.py test --settings=site.settings.test"
    assert [server.kind for server in billing.lab.services] == ["postgresql"]
    assert billing.lab.variables == {"POSTGRES_HOST": "127.0.0.1"}
    assert "BANK_KEY" in found.needs["billing"].open_questions[0]
    assert (web.shared, web.test_command) == ([], "npm test")
    assert web.lab.variables == {"CACHE_URL": "redis://127.0.0.1:6379/0"}


def test_services_may_share_the_requirements_at_the_top(repo):
    files = {f"{folder}/api/{name}": "" for folder in ("eu", "us") for name in ("Dockerfile", "main.py")}
    found = draft(repo, {**files, "requirements.txt": "asyncpg\n"})
    service = found.project.services["eu-api"]
    assert (service.shared, service.lab.services[0].kind) == (["requirements.txt"], "postgresql")
    assert "set test_command" in found.needs["us-api"].open_questions[0]


def test_a_workspace_member_shares_the_lock_and_needs_the_servers_of_its_libraries(repo):
    member = '[project]\nname = "{}"\ndependencies = ["{}"]\n'
    files = {"pyproject.toml": "", "uv.lock": '[manifest]\nmembers = ["api", "orm"]\n'}
    files |= {"apps/api/pyproject.toml": member.format("api", "orm"), "apps/api/main.py": "import orm\n"}
    files |= {"packages/orm/pyproject.toml": member.format("orm", "asyncpg"), "packages/orm/orm/__init__.py": ""}
    (api,) = draft(repo, files).project.services.values()
    assert (api.shared, api.lab.services[0].kind) == (["packages/orm", "pyproject.toml", "uv.lock"], "postgresql")
    tested_from_the_top = draft(repo, {"tests/test_api.py": TEST}).project
    assert (tested_from_the_top.services, tested_from_the_top.test_command) == ({}, "python -m pytest -q")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_existing_file_is_only_added_to(repo, tmp_path, encoding):
    file = tmp_path / "inquest.toml"
    before = '# Ours\r\n[projects.old]\r\nrepo = "café"\r\n\r\n[limits]\r\nrounds = 2'.encode(encoding)
    file.write_bytes(before)
    found = draft(repo, {"requirements.txt": "redis", "test_it.py": TEST}, name='new "one"')
    assert add_to_file(load_config(file), found, file)
    after, config = file.read_bytes(), load_config(file)
    assert after.startswith(before)
    assert (list(config.projects), config.limits.rounds) == (["old", 'new "one"'], 2)
    assert config.project('new "one"') == found.project
    assert not add_to_file(config, found, file)
    assert file.read_bytes() == after


@pytest.mark.parametrize(
    ("text", "remedy"), [('[projects.repo]\nrepo = "other"\n', "--name"), ("projects = { old = {} }\n", "--print")]
)
def test_a_file_that_cannot_take_the_project_is_left_alone(repo, tmp_path, text, remedy):
    file = tmp_path / "inquest.toml"
    file.write_text(text)
    with pytest.raises(BadInputError, match=remedy):
        add_to_file(load_config(file), draft(repo, {"a.py": ""}), file)
    assert file.read_text() == text


def test_what_is_no_repository_is_refused(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("INQUEST_CACHE", str(tmp_path / "cache"))
    complaints = {
        str(tmp_path / "absent"): "not a git repository",
        str(repo.path): "no commits",
        (tmp_path / "absent").as_uri(): "Cannot fetch",
        "https://user:hunter2@git.invalid/shop.git": "^The URL holds a credential[^2]*$",
    }
    for location, complaint in complaints.items():
        with pytest.raises(BadInputError, match=complaint):
            draft_project(Config(), location, None, [], None)


def test_doctor_runs_a_test_of_the_url_that_init_was_given(repo, inquest_home, tmp_path):
    require_program("bwrap")
    repo.commit("Start", {"shop.py": "", "tests/test_it.py": TEST})
    cache = {"INQUEST_CACHE": str(tmp_path / "cache")}
    printed = run_inquest("init", repo.path.as_uri(), "--print", env=cache)
    assert not (inquest_home / "inquest.toml").exists()
    assert "Added repo to" in run_inquest("init", repo.path.as_uri(), env=cache).stdout
    assert (inquest_home / "inquest.toml").read_text() == printed.stdout
    findings = json.loads(run_inquest("doctor", "--json", "--python", sys.executable, env=cache).stdout)
    statuses = {finding["name"]: finding["status"] for finding in findings}
    assert (statuses["Repository"], statuses["Tests"]) == ("ok", "ok")


def test_the_script_that_npm_init_writes_is_no_test_command(repo):
    package = {"scripts": {"test": 'echo "Error: no test specified" && exit 1'}}
    assert draft(repo, {"package.json": json.dumps(package), "index.js": ""}).project.test_command is None
