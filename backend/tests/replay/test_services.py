"""Each service is really run before and after a bad commit, and its log is all that the search is given."""

import pytest

from inquest.domain.changes import Suspect
from inquest.settings.project import Service
from tests.support.replay import boxoffice, courier, helpdesk, invoicing, library, mailer, outage, pantry
from tests.support.waiting import require_program


@pytest.fixture(autouse=True)
def sandbox():
    require_program("bwrap")


def source_of(replay, incident):
    assert replay.reproduction, replay.tried
    assert replay.run.outcome == "failed"
    assert replay.healthy_revision == incident.healthy
    return replay.reproduction.source


def test_an_access_log_without_bodies_is_enough_for_an_app_without_tests(tmp_path):
    incident = outage(tmp_path, library.LIBRARY, library.NULL_AUTHOR)
    replay = incident.replay("Some book pages fail")
    source = source_of(replay, incident)
    assert "client.get(f\"/books/{book['id']}\"" in source
    assert "assert response.status_code == 200" in source
    assert replay.reproduction.expected_error == "AttributeError"


def test_a_renamed_setting_reproduces_under_the_compose_file(tmp_path):
    incident = outage(tmp_path, library.LIBRARY, library.RENAMED_SETTING)
    source = source_of(incident.replay("Nobody can borrow a book"), incident)
    assert '"docker-compose.yml"' in source
    assert "assert response.status_code == 201" in source


def test_a_query_for_each_row_is_found_by_counting(tmp_path):
    incident = outage(tmp_path, library.LIBRARY, library.QUERY_FOR_EACH_BOOK)
    assert 'assert len(work["queries"]) <= 3' in source_of(incident.replay("The list of books is slow"), incident)


def test_a_django_service_of_a_monorepo_is_set_up_as_its_tests_do(tmp_path):
    incident = outage(tmp_path, helpdesk.HELPDESK, helpdesk.EMPTY_WIDTH)
    services = {name: Service(root=f"services/{name}") for name in ("helpdesk", "mailer")}
    replay = incident.replay("Tickets will not open", "helpdesk", services=services)
    source = source_of(replay, incident)
    assert replay.reproduction.filename.startswith("services/helpdesk/tickets/test_")
    assert "self.client.force_login(self.user)" in source
    assert '/?width=")' in source
    assert "self.assertEqual(response.status_code, 200)" in source


def test_a_null_that_only_production_has_is_put_into_the_tests_row(tmp_path):
    incident = outage(tmp_path, helpdesk.HELPDESK, helpdesk.NULL_TEAM)
    services = {"helpdesk": Service(root="services/helpdesk")}
    source = source_of(incident.replay("Tickets will not open", "helpdesk", services=services), incident)
    assert "Ticket.objects.update(team=None)" in source


def test_a_bare_wsgi_app_gets_a_client_and_a_body_with_the_keys_that_it_misses(tmp_path):
    incident = outage(tmp_path, courier.COURIER, courier.NO_DEFAULT_COPIES)
    source = source_of(incident.replay("Labels fail"), incident)
    assert '"city": "example"' in source
    assert "client.get(f\"/parcels/{parcel['id']}\")" in source


def test_a_changed_function_is_called_with_the_logged_values_of_its_parameters(tmp_path):
    incident = outage(tmp_path, courier.COURIER, courier.SHIFTED_BOUNDARY)
    replay = incident.replay("Light parcels get the higher postage")
    source = source_of(replay, incident)
    assert replay.inputs == ["500"]
    assert "result = postage(500)" in source
    assert "assert result == 300" in source


def test_a_page_of_a_bare_asgi_app_is_compared_by_its_figures_after_the_logged_writes(tmp_path):
    incident = outage(tmp_path, pantry.PANTRY, pantry.OPEN_JARS_COUNT, pantry.RESTYLED)
    source = source_of(incident.replay("The shelf shows too many in stock after we open one"), incident)
    assert '/open"' in source
    assert 'assert figures_on(response)["In stock"][0] == 0' in source
    assert "Pantry" not in source


def test_a_changed_number_that_the_description_does_not_name_blames_nobody_and_clears_nobody(tmp_path):
    replay = outage(tmp_path, pantry.PANTRY, pantry.OPEN_JARS_COUNT).replay("The shelf is wrong")
    assert replay.reproduction is None
    assert 'the figure under "In stock" is 1.0, not 0.0' in replay.doubts[0]


def test_changed_code_that_no_replay_ran_leaves_a_doubt(tmp_path):
    edit = ("courier/prices.py", "def postage", "def refund(cents):\n    return cents // 2\n\n\ndef postage")
    replay = outage(tmp_path, courier.COURIER, edit).replay("Refunds are too low")
    assert replay.doubts == ["refund in courier/prices.py changed lately, and no replay ran it."]


def test_changed_code_that_ran_in_a_thread_of_the_tests_setup_leaves_no_doubt(tmp_path):
    incident = outage(tmp_path, boxoffice.BOX_OFFICE, boxoffice.ONE_THREAD_POOL, boxoffice.REWORDED)
    replay = incident.replay("Added shows have too few seats")
    assert "Compared POST /shows with an earlier revision" in replay.tried
    assert (replay.reproduction, replay.doubts) == (None, [])


def test_a_release_that_cannot_run_the_test_gives_way_to_the_suspects_parent(tmp_path):
    incident = outage(tmp_path, invoicing.INVOICING, invoicing.ROUNDED_DOWN)
    path, old, new = invoicing.ROUNDED_DOWN
    totals = (incident.repo.path / path).read_text()
    incident.healthy = incident.repo.commit("Break an import", {path: "import missing\n"})
    parent = incident.repo.commit("Mend the import", {path: totals.replace(new, old)})
    culprit = incident.repo.commit("Round down", {path: totals})
    replay = incident.replay("Invoice totals are too low", suspects=[Suspect(commit=culprit, score=1)])
    assert replay.healthy_revision == parent, replay.tried


def test_a_leak_is_traced_to_the_refusal_before_the_failure(tmp_path):
    incident = outage(tmp_path, boxoffice.BOX_OFFICE, boxoffice.LEAK_WHEN_SOLD_OUT)
    source = source_of(incident.replay("Sales are down"), incident)
    assert "headers=auth" in source
    assert "assert len(unreturned) == 0" in source
    assert "assert response.status_code == 409" in source


def test_a_race_is_reproduced_by_a_burst(tmp_path):
    incident = outage(tmp_path, boxoffice.BOX_OFFICE, boxoffice.NO_LOCK)
    source = source_of(incident.replay("Shows are oversold"), incident)
    assert "together.wait()" in source
    assert "assert sum(each.status_code < 300 for each in responses) == 1" in source


def test_a_logged_payload_goes_into_the_workers_own_test(tmp_path):
    incident = outage(tmp_path, invoicing.INVOICING, invoicing.NO_DEFAULT_QUANTITY)
    source = source_of(incident.replay("Invoices are not going out"), incident)
    assert 'assert result == "done"' in source
    assert 'assert worker.invoices["j1"]["total"] == "1.20"' in source


def test_a_logged_command_line_is_run_again(tmp_path):
    incident = outage(tmp_path, invoicing.INVOICING, invoicing.THIRTEENTH_MONTH)
    assert 'main(["--month", "2025-12"])' in source_of(incident.replay("The report did not come"), incident)


def test_a_silent_fault_shows_against_the_healthy_revision(tmp_path):
    incident = outage(tmp_path, invoicing.INVOICING, invoicing.ROUNDED_DOWN)
    replay = incident.replay("Invoice totals are a cent too low")
    assert 'assert worker.invoices["j1"]["total"] == "216.47"' in source_of(replay, incident)
    assert replay.pattern is None


def test_a_weakened_test_comes_back_as_it_stood(tmp_path):
    incident = outage(tmp_path, invoicing.INVOICING, invoicing.LOST_VAT, invoicing.WEAKENED_TEST)
    source = source_of(incident.replay("An order is invoiced with the wrong total"), incident)
    assert "def test_an_order_is_invoiced(worker):" in source
    assert '== "24.00"' in source


def test_a_change_that_the_tests_demand_is_no_fault(tmp_path):
    replay = outage(tmp_path, invoicing.INVOICING, *invoicing.HIGHER_VAT).replay("Are invoice totals wrong?")
    assert replay.reproduction is None
    assert any("test_an_order_is_invoiced demands" in line for line in replay.tried)


def test_a_function_is_called_with_the_local_variables_of_a_sentry_event(tmp_path):
    incident = outage(tmp_path, mailer.MAILER, mailer.NO_DEFAULT_LOCALE)
    assert '"Ada", "fr")' in source_of(incident.replay("No mail is going out"), incident)


def test_a_variable_that_lost_its_effect_is_found_when_its_fallback_is_logged(tmp_path):
    incident = outage(tmp_path, mailer.MAILER, mailer.RENAMED_RELAY)
    assert 'assert not is_ignored("MAIL_RELAY")' in source_of(incident.replay("No mail is going out"), incident)


def test_an_outside_cause_is_no_fault_and_gets_advice(tmp_path):
    replay = outage(tmp_path, mailer.MAILER, *mailer.RELAY_IS_DOWN).replay("No mail is going out")
    assert replay.reproduction is None
    assert any("ConnectionRefusedError" in line for line in replay.tried)
    assert "send in mailer/jobs.py" in replay.advice[0]
