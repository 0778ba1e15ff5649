import sys
from pathlib import Path

import pytest

from inquest.domain.errors import SourceError
from inquest.lab.regression_test import forms_as_test
from tests.support.lab import script

SHOP = {"src/shop/__init__.py": "def price(item):\n    return {'tea': 3}[item]\n"}


@pytest.fixture
def lab(repo, open_lab):
    repo.commit("Start", SHOP)
    return open_lab()


def test_a_crash_is_red_and_names_its_files(lab):
    run = lab.reproduce(script("\ufeffimport shop\r\nshop.price('cake')\r\n"))
    assert (run.outcome, run.reason, run.files) == ("failed", "KeyError: 'cake'", ["src/shop/__init__.py"])


@pytest.mark.parametrize(
    ("source", "expected_error", "reason"),
    [
        ("import absent_package", None, "ModuleNotFoundError"),
        ("import shop\nshpo.price('cake')", None, "NameError"),
        ("import shop\nshop.price('cake')", "TimeoutError", "not with TimeoutError"),
        ("def test_price(absent_fixture):\n    assert False", None, "could not start"),
        ("import pytest\ndef test_price():\n    pytest.skip()", None, "skipped"),
    ],
)
def test_failing_for_another_reason_is_not_red(lab, source, expected_error, reason):
    run = lab.reproduce(script(source, expected_error=expected_error))
    assert run.outcome == "untestable"
    assert reason in run.reason


def test_a_reproduction_that_passes_or_hangs_is_said_to(repo, open_lab):
    repo.commit("Start", SHOP)
    assert "passes at" in open_lab().bisect(script("import shop")).note
    hung = open_lab(lab={"trial_seconds": 0.3}).reproduce(script("import time\ntime.sleep(200)"))
    assert hung.outcome == "untestable"
    assert "time limit" in hung.reason


def test_a_file_of_unknown_kind_is_refused(lab):
    with pytest.raises(SourceError, match="#! line"):
        lab.reproduce(script("GET /price", filename="request.http"))


def test_an_installed_copy_of_the_project_is_noticed(repo, open_lab):
    repo.commit("Start", {"pluggy/__init__.py": ""})
    source = (
        "import sys\nsys.path[:] = [p for p in sys.path if 'sandbox/project' not in p]\nimport pluggy\nassert False"
    )
    assert "not from the tree under test" in open_lab(python=Path(sys.executable)).reproduce(script(source)).reason


def test_the_repositorys_own_git_settings_run_nothing(repo, open_lab, tmp_path):
    repo.commit("Start", {**SHOP, ".gitattributes": "*.py filter=ours export-ignore eol=crlf\n", "old.pyc": "stale"})
    repo.git("config", "filter.ours.smudge", f"touch {tmp_path}/ran")
    objects = repo.git("count-objects")
    result = open_lab().run(["sh", "-c", "cat src/shop/__init__.py added; ls old.pyc"], files={"added": "new\n"})
    assert result.output.startswith(SHOP["src/shop/__init__.py"] + "new\nls: cannot access")
    assert not (tmp_path / "ran").exists()
    assert repo.git("count-objects") == objects


def test_files_cannot_be_placed_outside_the_tree(lab):
    with pytest.raises(SourceError, match="not a path inside"):
        lab.run(["true"], files={"../outside.py": ""})


@pytest.mark.parametrize(
    ("existing", "expected"),
    [
        ([], "tests/test_refund.py"),
        (["tests/cart_tests.py"], "tests/refund_tests.py"),
        (["test_cart.py", "test_refund.py"], "test_refund_2.py"),
        (["backend/pyproject.toml", "backend/checks/test_cart.py"], "backend/checks/test_refund.py"),
    ],
)
def test_a_new_test_follows_the_convention(repo, open_lab, existing, expected):
    repo.commit("Start", dict.fromkeys(["README", *existing], ""))
    assert open_lab().test_path("refund") == expected


def test_a_script_becomes_a_readable_test():
    source = (
        'import sys\n\nimport shop\n\n\ndef cost(item):\n    return shop.price(item)\n\n\nif __name__ == "__main__":\n'
        '    # Seen in production\n    if cost("tea") != 3:\n        sys.exit("wrong price")\n'
    )
    assert next(forms_as_test(source, "price", uses_pytest=True)) == (
        "import shop\n\n\ndef cost(item):\n    return shop.price(item)\n\n\ndef test_price():\n"
        '    # Seen in production\n    if cost("tea") != 3:\n        raise AssertionError("wrong price")\n'
    )


@pytest.mark.parametrize(
    "source",
    [
        'text = """a\n  b"""\nassert (text == "a\\n  b") is HEALTHY',
        "import sys\ndef main():\n    return 0 if HEALTHY else 1\nsys.exit(main())",
        "import os\nos.environ['MODE'] = '1'\nassert __file__ and HEALTHY",
        "limit = 1; step = 2\ndef is_fine():\n    return limit < step and HEALTHY\nassert is_fine()",
    ],
)
def test_every_form_of_the_test_agrees_with_the_script(source):
    def run(form):
        namespace = {}
        exec(form, namespace)
        namespace["test_it"]()

    for form in forms_as_test(source.replace("HEALTHY", "True"), "it", uses_pytest=True):
        run(form)
    for form in forms_as_test(source.replace("HEALTHY", "False"), "it", uses_pytest=True):
        with pytest.raises(AssertionError):
            run(form)


@pytest.mark.parametrize(
    "settings",
    [
        {"pyproject.toml": '[tool.hatch.build.hooks.vcs]\nversion-file = "src/shop/_version.py"\n'},
        {"setup.py": 'setup(use_scm_version={"write_to": "src/shop/_version.py"})\n'},
    ],
)
def test_a_version_module_that_only_a_build_writes_is_stood_in_for(repo, open_lab, settings):
    repo.commit("Start", {"src/shop/__init__.py": "from ._version import __version__\n", **settings})
    assert open_lab(python=Path(sys.executable)).reproduce(script("import shop")).outcome == "passed"


@pytest.mark.parametrize("path", ["test.py", "tests/cart_tests.py"])
def test_tests_that_pytest_would_overlook_are_run(repo, open_lab, path):
    repo.commit("Start", {**SHOP, path: "def test_it():\n    assert True\n"})
    assert open_lab().try_one_test().startswith(f"{path}::test_it passes")
