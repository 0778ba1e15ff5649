"""The reverse of a culprit, carried onto today's code. Nothing here runs in a sandbox."""

import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.lab.guard import is_protected, patch_without_secrets, tampered_files
from inquest.lab.revert.carry import Reversal
from inquest.lab.revert.completion import Completion
from inquest.lab.revert.definitions import changes_by_definition
from inquest.lab.revert.migrations import forward_migration
from inquest.lab.revert.minimise import reduce
from inquest.lab.revert.names import import_without, is_sound
from inquest.lab.revert.relevance import Relevance
from inquest.lab.revert.siblings import siblings_of
from inquest.lab.revert.steps import Edit, Rename, apply_steps, edited
from inquest.lab.trees import Trees
from inquest.sources.git import GitRepository

REST = "\n\ndef describe(order):\n    lines = [item.name for item in order]\n    return ', '.join(lines)\n"
BEFORE = "def total(prices):\n    amount = round(sum(prices), 2)\n    return amount\n" + REST
AFTER = BEFORE.replace(", 2)", ", 0)")


@pytest.fixture
def trees(repo, tmp_path):
    return Trees(GitRepository(repo.path), tmp_path)


@pytest.fixture
def reversal_of(repo, trees):
    def build(before, after, today):
        commits = [repo.commit("Change", files) for files in (before, after, today)]
        return Reversal(trees, *commits, is_protected)

    return build


@pytest.mark.parametrize(
    "today",
    [
        {"shop.py": '"""Totals."""\n\nimport math\n\n\n' + AFTER},
        {"shop.py": None, "billing/totals.py": AFTER},
        {"shop.py": AFTER.replace("sum(prices)", "sum(prices) + FEE")},
        {"shop.py": AFTER.replace("prices", "net_prices").replace("amount", "due")},
        {"shop.py": AFTER.replace("round(sum(prices), 0)", "round(\n        sum(prices), 0\n    )").replace("'", '"')},
        {"shop.py": "from totals import total\n" + REST, "totals.py": AFTER.removesuffix(REST)},
    ],
    ids=["lines above", "file renamed", "same line edited", "names changed", "reformatted", "function moved"],
)
def test_later_work_stands_while_the_culprit_is_reversed(reversal_of, trees, today):
    reversal = reversal_of({"shop.py": BEFORE}, {"shop.py": AFTER, "tests/test_shop.py": "x"}, today)
    ((path, text),) = apply_steps(trees, reversal.today, reversal.carried()).items()
    assert re.sub(r"\s", "", text) == re.sub(r"\s", "", today[path].replace(", 0", ", 2"))


def test_a_file_is_followed_through_a_rename_that_later_edits_disguise(repo, trees):
    source = "def label(text):\n    return ('^A' + text).encode('{}')\n"
    parent, culprit = (repo.commit("Change", {"zpl.py": source.format(name)}) for name in ("utf-8", "latin-1"))
    repo.commit("Rename", {"zpl.py": None, "printing.py": source.format("latin-1")})
    edited_since = source.replace("'", '"').replace("^A", "^A^W8").replace("label", "render")
    today = repo.commit("Reformat", {"printing.py": edited_since.format("latin-1")})
    steps = Reversal(trees, parent, culprit, today, is_protected).carried()
    assert apply_steps(trees, today, steps) == {"printing.py": edited_since.format("utf-8")}


def test_a_rename_is_one_step_that_reaches_later_uses(reversal_of, trees):
    before = {"config.py": "retry_limit = 3\n", "client.py": "import config\n\nprint(config.retry_limit, 1)\n"}
    after = {"config.py": "max_retries = 3\n", "client.py": "import config\n\nprint(config.max_retries, 2)\n"}
    reversal = reversal_of(
        {**before, "prod.env": "APP_RETRY_LIMIT=9\n"}, after, {"job.py": "use(config.max_retries)\n"}
    )
    edit, rename = reversal.carried()
    assert (type(edit), type(rename)) == (Edit, Rename)
    assert apply_steps(trees, reversal.today, [edit]) == {
        "client.py": "import config\n\nprint(config.max_retries, 1)\n"
    }
    assert apply_steps(trees, reversal.today, [edit, rename]) == {**before, "job.py": "use(config.retry_limit)\n"}
    assert apply_steps(trees, reversal.today, reversal.finished_renames()) == {"prod.env": "APP_MAX_RETRIES=9\n"}


def test_a_file_in_another_encoding_still_gives_a_patch_that_is_text_and_applies(repo, trees):
    (repo.path / "old.py").write_bytes("# café\nrate = 1\n".encode("latin-1"))
    base = repo.commit("Start", {"new.py": "rate = 1\n"})
    patched = trees.with_files(base, {path: trees.read(base, path).replace("1", "2") for path in ("old.py", "new.py")})
    patch = patch_without_secrets(trees, base, patched)
    assert b"+rate = 2" in patch.encode("utf-8")
    assert trees.with_patch(base, patch) == patched


def test_a_name_that_lost_its_definition_is_seen_without_running():
    today = "import math\n\ndef rare():\n    return math.pi\n"
    assert not is_sound("a.py", today, today.removeprefix("import math\n"))
    assert is_sound("a.py", today, today.replace("math.pi", "3"))


@settings(deadline=None, derandomize=True)
@given(st.sets(st.integers(0, 39), min_size=1, max_size=5))
def test_delta_debugging_keeps_exactly_what_is_needed(needed):
    assert reduce(range(40), needed.issubset, lambda: True) == sorted(needed)


LINES = st.lists(st.sampled_from(["a = 1\n", "a = 2\n", "return total\n", "\n"]), max_size=5).map(tuple)


@settings(deadline=None, derandomize=True)
@given(LINES, LINES)
def test_an_edit_equals_all_of_its_lines(old, new):
    assert edited("".join(old), Edit("a.py", 0, old, new).line_by_line()) == "".join(new)


DJANGO = "from django.db import migrations, models\n\n\nclass Migration(migrations.Migration):\n    operations = [{}]\n"
ADD_INDEX = "migrations.AddIndex(model_name='order', index=models.Index(fields=['day'], name='by_day'))"
ALEMBIC = "revision = '{}'\ndown_revision = {}\n\ndef upgrade():\n    {}\n\ndef downgrade():\n    {}\n"


@pytest.mark.parametrize(
    ("first", "second", "name", "expected"),
    [
        (
            ("migrations/001_start.sql", "CREATE TABLE t (day);\nCREATE INDEX by_day ON t (day);\n"),
            ("migrations/002_tidy.sql", "DROP INDEX IF EXISTS by_day;\n"),
            "migrations/003_undo_tidy.sql",
            ["CREATE INDEX by_day ON t (day);"],
        ),
        (
            ("shop/migrations/0001_initial.py", DJANGO.format(ADD_INDEX)),
            (
                "shop/migrations/0002_tidy.py",
                DJANGO.format("migrations.RemoveIndex(model_name='order', name='by_day')"),
            ),
            "shop/migrations/0003_undo_tidy.py",
            [ADD_INDEX, '("shop", "0002_tidy")', "import migrations, models"],
        ),
        (
            ("alembic/versions/01_start.py", ALEMBIC.format("01", None, "create()", "drop()")),
            ("alembic/versions/02_tidy.py", ALEMBIC.format("02", "'01'", "drop()", "create()")),
            "alembic/versions/03_undo_tidy.py",
            ['revision = "03"\ndown_revision = "02"', "def upgrade():\n    create()"],
        ),
    ],
    ids=["sql", "django", "alembic"],
)
def test_an_applied_migration_is_undone_by_a_new_one(repo, trees, first, second, name, expected):
    parent, today = repo.commit("Start", dict([first])), repo.commit("Tidy", dict([second]))
    path, text = forward_migration(trees, parent, today, second[0])
    assert path == name
    assert [part for part in expected if part not in text] == []


def module(*functions):
    return "\n\n".join(f"def {name}(order):\n" + "".join(f"    {line}\n" for line in body) for name, *body in functions)


def test_each_step_stays_inside_one_function_though_they_changed_places(reversal_of, trees):
    before = module(("net", "check(order)", "return order.net"), ("tax", "check(order)", "return order.tax"))
    after = module(("tax", "check(order)", "return order.vat"), ("net", "check(order)", "return order.gross"))
    reversal = reversal_of({"shop.py": before}, {"shop.py": after}, {"notes.txt": ""})
    steps = [step for step in reversal.carried() if "".join(step.old + step.new).strip()]
    assert [apply_steps(trees, reversal.today, [step])["shop.py"] for step in steps] == [
        after.replace("vat", "tax"),
        after.replace("gross", "net"),
    ]
    assert apply_steps(trees, reversal.today, reversal.carried(by_definition=False)) == {"shop.py": before}


BLOCKS = [
    *("import os\n", "from a import x\n", "from a import (\n    x,\n    y,\n)\n", "from a import z\n", "X = 1\n"),
    *("X = 2; import sys\n", "\n# Why\n", "\n@cache\ndef f():\n    return 1\n", "def f():\n    a()\n    return 2\n"),
    *("class A: pass\n", "class A(B):\n    n = 1\n\n    def g(self):\n        pass\n", "class A:\n    def g(s): ...\n"),
]
MODULES = st.lists(st.sampled_from(BLOCKS), max_size=6).map("".join)


@settings(deadline=None, derandomize=True, max_examples=300)
@given(MODULES, MODULES)
def test_all_changes_by_definition_give_the_other_version_in_some_order(one, other):
    old, new = one.splitlines(keepends=True), other.splitlines(keepends=True)
    edits = [
        Edit("a.py", here.start, tuple(old[here.start : here.stop]), tuple(new[there.start : there.stop]), (rank,))
        for rank, (here, there) in enumerate(changes_by_definition(None, one, other))
    ]
    result, wanted = (sorted(map(ast.dump, ast.parse(text).body)) for text in (edited(one, edits), other))
    assert result == wanted


@pytest.mark.parametrize(
    ("line", "is_withheld"),
    [
        ('parse("https://user:pass@example.com/")', False),
        ('sign(text, secret="secret")', False),
        ('parse("https://user:pass@w0rd@example.com/")', True),
        ('LOGIN = {"password": "hunter2hunter2"}', True),
    ],
)
def test_a_placeholder_is_no_secret(repo, trees, line, is_withheld):
    base = repo.commit("Start", {"shop.py": ""})
    assert (patch_without_secrets(trees, base, trees.with_files(base, {"shop.py": line})) is None) is is_withheld


def test_the_same_mistake_in_a_twin_class_goes_with_the_cure(reversal_of, trees):
    old = "class {0}({1}, Item):\n    kind = 1\n\n    def plain(self):\n        return {1}(self)\n\n\n"
    new = "class {0}(Item, Own{0}):\n    kind = 1\n\n    def plain(self):\n        return self.given\n\n\n"
    before, after = (text.format("Whole", "int") + text.format("Part", "float") for text in (old, new))
    reversal = reversal_of(
        {"a.py": before + "def f():\n    one()\n"}, {"a.py": after + "def f():\n    two()\n"}, {"b": ""}
    )
    steps = reversal.carried()
    cure = steps[:2]
    widened = [*cure, *siblings_of(cure, steps, Relevance(trees, reversal.today, None, {}).definition)]
    assert apply_steps(trees, reversal.today, widened) == {"a.py": before + "def f():\n    two()\n"}


def test_a_step_brings_the_imports_and_helpers_that_it_needs_and_no_others(reversal_of, trees):
    old_way = "from .compat import text\nfrom .util import trim\n\n\ndef name(x):\n    return trim(text(x))\n"
    before = {"a.py": "import os\n" + old_way, "compat.py": "text = str\n", "util.py": "def trim(x):\n    return x\n"}
    after = {"a.py": "def name(x):\n    return x\n", "compat.py": None, "util.py": ""}
    reversal = reversal_of(before, after, {"notes.txt": ""})
    steps = reversal.carried()
    completed = Completion(trees, reversal.today, steps).of([step for step in steps if "text(x)" in repr(step)])
    files = apply_steps(trees, reversal.today, completed)
    assert {path: text.split() for path, text in files.items()} == {
        path: text.split() for path, text in {**before, "a.py": old_way}.items()
    }


@pytest.mark.parametrize(("source", "is_shipped"), [("from .tests import CHECKS\n", True), ("", False)])
def test_a_module_named_tests_is_code_if_the_package_imports_it(repo, trees, source, is_shipped):
    base = repo.commit("Start", {"shop/__init__.py": source, "shop/tests.py": "CHECKS = 1\n"})
    patched = trees.with_files(base, {"shop/tests.py": "CHECKS = 2\n"})
    assert tampered_files(trees, base, patched, "") == ([] if is_shipped else ["shop/tests.py"])


def test_an_import_that_comes_back_repeats_no_name():
    source = "from .util import (\n    Path,\n    match,\n)\n"
    assert import_without(source, frozenset({"Path"})) == "from .util import match\n"
    assert import_without(source, frozenset()) is None


def test_the_same_faulty_line_goes_wherever_the_culprit_wrote_it():
    faulty = ("if isinstance(value, Collection) and value:\n",)
    cure = Edit("a.py", 3, faulty, ("if type(value) is list:\n", "    if len(value) == 0:\n", "        continue\n"))
    twin, other = Edit("b.py", 9, faulty, ("if is_sequence(item):\n",)), Edit("b.py", 20, ("x = 1\n",), ("x = 2\n",))
    assert siblings_of([cure], [cure, twin, other], lambda step: step) == [twin]
