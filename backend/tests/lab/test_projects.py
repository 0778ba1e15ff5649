"""Projects as they come: with locks, servers, several services, or another language."""

import json
from functools import partial

import pytest

from inquest.lab.environment import poetry
from inquest.lab.environment.packages import package_changes, pin_back
from inquest.lab.trees import Trees
from inquest.service.checks.lab import check_project_thoroughly
from inquest.settings.config import Config
from inquest.settings.project import Project, Service
from inquest.sources.git import GitRepository
from tests.support.lab import script
from tests.support.waiting import RIGS, require_program

PASSING = {"tests/test_it.py": "def test_it():\n    assert True\n"}
PEP_621 = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["{}"]\n'
POETRY = '[tool.poetry]\nname = "shop"\n\n[tool.poetry.dependencies]\npython = "^3.9"\n{}\n'
BLOCK = '[[package]]\nname = "{}"\nversion = "{}"\n\n'


def test_a_bump_is_traced_to_its_package_and_pinned_back(repo, open_lab):
    repo.commit("Start", {"shop.py": "", "requirements.txt": "idna==3.6\nmdurl==0.1.0\n    # via idna\n", **PASSING})
    culprit = repo.commit("Bump", {"requirements.txt": "idna==3.7\nmdurl==0.1.2\n    # via idna\n"})
    lab, repro = open_lab(), script("import mdurl\nassert mdurl.__version__ == '0.1.0'")
    (change,) = lab.bisect(repro).packages
    assert (change.name, change.before, change.after, change.direct) == ("mdurl", "0.1.0", "0.1.2", False)
    assert " idna==3.7\n-mdurl==0.1.2\n+mdurl==0.1.0\n" in lab.revert(repro, culprit).patch.patch


def uv_files(web, core):
    root = '[[package]]\nname = "shop"\nversion = "1"\nsource = { virtual = "." }\n\n[package.metadata]\n'
    root += f'requires-dist = [{{ name = "web", specifier = "=={web}" }}]\n\n'
    lock = BLOCK.format("core", core) + root + BLOCK.format("web", web)
    return {"pyproject.toml": PEP_621.format(f"web=={web}"), "uv.lock": lock}


def poetry_files(web, core):
    lock = BLOCK.format("core", core) + BLOCK.format("web", web) + '[metadata]\nlock-version = "2.0"\n'
    return {"pyproject.toml": POETRY.format(f'Web = "^{web}"'), "poetry.lock": lock}


def compiled_files(web, core):
    lock = f"core=={core} \\\n    --hash=sha256:{core}\n    # via web\nweb=={web}\n    # via -r requirements.in\n"
    return {"requirements.in": f"web>={web}\n", "requirements.txt": lock}


def npm_files(web, core, member=""):
    wanted = {"dependencies": {"web": f"^{web}"}}
    installed = {member: wanted, "node_modules/core": {"version": core}, "node_modules/web": {"version": web}}
    files = {
        f"{member}/package.json".lstrip("/"): wanted,
        "package-lock.json": {"lockfileVersion": 3, "packages": installed},
    }
    return {name: json.dumps(content, indent=2) + "\n" for name, content in files.items()}


def uv_workspace_files(web, core):
    files = uv_files(web, core)
    return {"app/pyproject.toml": files["pyproject.toml"], "uv.lock": files["uv.lock"]}


@pytest.mark.parametrize(
    "files_for",
    [uv_files, uv_workspace_files, poetry_files, compiled_files, npm_files, partial(npm_files, member="app")],
)
def test_a_packages_entries_in_manifest_and_lock_are_one_change(repo, tmp_path, files_for):
    before, after = files_for("1.0", "3.0"), files_for("2.0", "4.0")
    commits = [repo.commit("Lock", files) for files in (before, after)]
    changes = package_changes(Trees(GitRepository(repo.path), tmp_path), *commits)
    assert [tuple(each.model_dump().values()) for each in changes] == [
        ("web", "1.0", "2.0", True),
        ("core", "3.0", "4.0", False),
    ]
    assert {path: pin_back(path, after[path], before[path], "web") for path in after} == files_for("1.0", "4.0")


UV_WORKSPACE = """\
version = 1
requires-python = ">=3.9"
manifest = { members = ["app", "money"] }
package = [
  { name = "app", version = "1", source = { virtual = "app" }, dependencies = [{ name = "money" }] },
  { name = "money", version = "1", source = { editable = "money" }, dependencies = [{ name = "mdurl" }] },
  { name = "mdurl", version = "0.1.1", source = { registry = "https://index.example/simple" } },
]
"""
DECLARATIONS = {
    "pyproject": {"app/pyproject.toml": PEP_621.format("mdurl==0.1.1")},
    "setup.py": {"app/setup.py": "import setuptools\nsetuptools.setup(name='shop', install_requires=['mdurl==0.1.1'])"},
    "requirements at the top": {"requirements/production.txt": "mdurl==0.1.1", "requirements/docs.txt": "?"},
    "poetry, with another platform's package in the lock": {
        "pyproject.toml": POETRY.format('mdurl = "^0.1"\npywin32 = { version = "*", platform = "win32" }'),
        "poetry.lock": BLOCK.format("mdurl", "0.1.1") + BLOCK.format("pywin32", "306"),
    },
    "uv workspace": {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["app", "money"]\n',
        "app/pyproject.toml": PEP_621.format("money").replace("shop", "app"),
        "money/pyproject.toml": PEP_621.format("mdurl").replace("shop", "money"),
        "uv.lock": UV_WORKSPACE,
    },
}


@pytest.mark.parametrize("declaration", DECLARATIONS)
def test_the_environment_is_built_from_what_the_project_declares(repo, open_lab, declaration):
    repo.commit("Start", {"app/shop.py": "", **DECLARATIONS[declaration]})
    lab = open_lab(services={"app": Service(root="app")})
    assert lab.run(["python", "-c", "import mdurl; print(mdurl.__version__)"]).output == "0.1.1\n"


def test_poetrys_notation_becomes_standard_requirements():
    wanted = {
        "python": "^3.9",
        "money": {"path": "../money"},
        "celery": {"version": "~5.3", "extras": ["redis"]},
        "numpy": [{"version": ">=1.2 <2", "python": "<3.10"}, {"version": "2.1", "python": "^3.10"}],
    }
    groups = {"docs": {"optional": True, "dependencies": {"sphinx": "*"}}, "ci": {"dependencies": {"tox": "^3 || ^4"}}}
    assert poetry.requirements({"dependencies": wanted, "group": groups}) == [
        "--editable=../money",
        "celery[redis]>=5.3,==5.3.*",
        "numpy>=1.2,<2 ; python_full_version < '3.10'",
        "numpy==2.1 ; python_full_version >= '3.10' and python_full_version == '3.*'",
        "tox",
    ]


def test_a_member_of_an_npm_workspace_sees_its_siblings_as_each_revision_has_them(repo, open_lab):
    require_program("node")
    manifests = {
        ".": {"workspaces": ["packages/*"], "scripts": {"prepare": "node tools/hooks.js"}},
        "packages/api": {"name": "api", "dependencies": {"@shop/money": "*"}},
        "packages/money": {"name": "@shop/money", "version": "1.0.0"},
    }
    files = {f"{folder}/package.json": json.dumps(manifest) for folder, manifest in manifests.items()}
    repo.commit("Start", {**files, "packages/money/index.js": "exports.cents = 100"})
    culprit = repo.commit("Tidy", {"packages/money/index.js": "exports.cents = 10"})
    lab = open_lab(services={"api": Service(root="packages/api", shared=["packages/money"])})
    repro = script("require('assert').equal(require('@shop/money').cents, 100)", "repro.js")
    assert lab.bisect(repro).culprit == culprit


def test_adding_pytest_changes_no_locked_version(repo, open_lab):
    repo.commit("Start", {"shop.py": "", "requirements.txt": "packaging==21.3\n"})
    assert open_lab().run(["python", "-c", "import pytest, packaging; print(packaging.__version__)"]).output == "21.3\n"


def test_services_start_empty_for_each_trial(repo, open_lab):
    require_program("postgres"), require_program("redis-server")
    repo.commit("Start", {"README": ""})
    settings = {
        "services": [{"kind": "postgresql"}, {"kind": "redis"}],
        "mounts": [RIGS / "conda"],
        "setup": ['psql "$DATABASE_URL" -c "CREATE TABLE $TABLE (day int)"'],
        "variables": {"TABLE": "orders"},
    }
    lab = open_lab(lab=settings, db="postgresql://production.example/shop")
    job = "psql -Atqc 'INSERT INTO orders VALUES (1); SELECT count(*) FROM orders'; "
    job += "redis-cli incr n; env | grep -c example"
    assert [lab.run(["sh", "-c", job]).output for _ in range(2)] == ["1\n1\n0\n"] * 2


def test_a_failed_set_up_is_not_red(repo, open_lab):
    repo.commit("Start", {"shop.py": ""})
    run = open_lab(lab={"setup": ["exit 3"]}).reproduce(script("assert False"))
    assert (run.outcome, run.reason) == ("untestable", "The lab's set-up failed: exit 3")


def test_each_service_is_tested_in_its_own_root(repo):
    billing = {"billing/tests/test_it.py": "import money\ndef test_it():\n    assert money.CENTS\ndef test_more(): ..."}
    repo.commit("Start", {**billing, "libs/money/__init__.py": "CENTS = 100", "search/test_it.py": "import absent"})
    services = {"billing": Service(root="billing", shared=["libs/money"]), "search": Service(root="search")}
    works, fails = check_project_thoroughly(Config(), Project(repo=repo.path, services=services))
    assert (works.status, works.detail) == ("ok", "tests/test_it.py::test_it passes in bubblewrap")
    assert (fails.name, fails.status) == ("Tests of search", "warning")
    assert "No module named 'absent'" in fails.detail


def test_a_node_project_is_bisected_and_compared_by_test(repo, open_lab):
    require_program("node")
    source = "exports.total = (prices) => [...{}].reduce((a, b) => a + b, 0);\n"
    head = "const assert = require('assert');\nconst { total } = require('../shop');\n"
    test = head + "require('node:test')('%s', () => assert.equal(total(%s), %d));\n"
    package = json.dumps({"scripts": {"test": "node --test"}})
    repo.commit(
        "Start", {"package.json": package, "shop.js": source.format("prices"), "test/a.test.js": test % ("none", [], 0)}
    )
    culprit = repo.commit(
        "Tidy", {"shop.js": source.format("new Set(prices)"), "test/b.test.js": test % ("repeats", [1, 1], 1)}
    )
    lab, repro = open_lab(), script(head + "assert.equal(total([2, 2]), 4);", "repro.js")
    assert lab.bisect(repro).culprit == culprit
    patch = lab.revert(repro, culprit).patch
    assert (patch.kind, patch.proof.test_path) == ("rollback", "test/regression.test.js")
    assert patch.breaks == ["repeats"]
    junit = open_lab(test_command="node --test --test-reporter=junit --test-reporter-destination=junit.xml")
    assert "::none passes" in junit.try_one_test()
