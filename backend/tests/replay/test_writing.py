import ast

import pytest

from inquest.domain.masking import mask
from inquest.lab.replay.contrast import Contrast
from inquest.lab.replay.finding import Check
from inquest.lab.replay.probe.literals import Code, joined, literal
from inquest.lab.replay.probe.reprs import revived
from inquest.lab.replay.probe.script import Observation, Script, Stage
from inquest.lab.replay.samples import with_samples_named
from inquest.lab.replay.writing import write_test

AWKWARD = ['say "hi"', "it's", "both '\"", "back\\slash\\", "{braces}", "line\nbreak\r", "nul\0", "Zoë\u2028", '"""']


def script(**stage):
    return Script(Stage("tests", **stage), [], ['response = client.get("/")'], ["response"], "GET /")


def seen(**body):
    values = {f'response.json()["{key}"]': value for key, value in body.items()}
    return Observation(ran=True, values={"response.status_code": 200, **values})


def test_logged_values_are_written_as_themselves():
    value = {text: [text * 12, {"deep": [None, True, -1.5]}] for text in AWKWARD}
    assert ast.literal_eval(literal(value)) == value


@pytest.mark.parametrize("text", AWKWARD)
def test_logged_text_beside_an_expression_stays_text(text):
    assert eval(joined([text, Code("number")]).source, {"number": 7}) == f"{text}7"


@pytest.mark.parametrize("text", AWKWARD)
def test_a_logged_message_cannot_leave_the_docstring(text):
    source = write_test(script(), [Check("assert response.ok")], "it", f'Failed: """\nimport os {text}')
    assert [type(node) for node in ast.parse(source).body] == [ast.Expr, ast.FunctionDef]


@pytest.mark.parametrize("text", ["__import__('os').getcwd()", "open('notes')", "Decimal(print(1))"])
def test_a_local_variable_that_is_code_stays_text(text):
    assert revived(text) == text


def test_a_local_variable_that_builds_a_value_is_revived():
    assert revived("datetime.date(2026, 3, 1)") == Code("date(2026, 3, 1)")


def test_a_sample_credential_gets_a_name_and_any_other_is_left_for_the_lab_to_withhold():
    source = 'import os\n\n\ndef test_it(client):\n    client.get("/", headers={"X-Api-Key": "%s"})\n'
    named = with_samples_named(source % "test-key", lambda text: True)
    assert mask(named) == named
    assert 'import os\n\nSAMPLE = "test-key"\n' in named
    assert with_samples_named(source % "f81d4fae7dec", lambda text: True) == source % "f81d4fae7dec"
    assert with_samples_named(source % "test-key", lambda text: False) == source % "test-key"


def test_only_what_the_test_needs_is_copied_from_its_donor():
    support = ["import json", "import os", "LIMIT = os.sep", "def unused():\n    return json"]
    source = write_test(script(support=support), [Check("assert response.text == LIMIT")], "it", "Fails.")
    assert "import os\n\nLIMIT = os.sep" in source
    assert "json" not in source


def test_what_varies_between_healthy_runs_or_is_new_in_the_response_is_no_difference():
    contrast = Contrast(script(), seen(nonce="c", total=9, tax=1), seen(nonce="a", total=10), seen(nonce="b", total=10))
    assert [check.assertion for check in contrast.differences()] == ['assert response.json()["total"] == 10']


def test_a_value_that_the_tests_have_given_up_is_not_asserted():
    contrast = Contrast(script(), Observation(ran=True), seen(fee=29), seen(fee=29))
    assert len(contrast.confirmations("", False)) == 2
    assert contrast.confirmations('assert paid["fee"] == 29', False) == [Check("assert response.status_code == 200")]


def test_a_computed_value_is_asserted_loosely_once_its_subject_has_gained_tests():
    contrast = Contrast(script(), Observation(ran=True), seen(fee=29), seen(fee=29))
    assert contrast.confirmations("", True)[1] == Check('assert response.json()["fee"] > 0')
