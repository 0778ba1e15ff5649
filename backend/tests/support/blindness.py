"""Plants a marker in an account, and looks for it wherever the blind investigation could have seen it."""

from sqlalchemy import select

from inquest.service import investigations, memory, postmortems
from inquest.service.context import open_context
from inquest.settings.config import Config
from inquest.settings.environment import Environment
from inquest.store.base import Row
from tests.support.investigating import ENGINEER
from tests.support.model_server import ModelServer, by_step, calls
from tests.support.postmortems import write_postmortem

MARKER = "zebrafish"


def sightings(home, project, account, *, with_model):
    """Where the marker was seen. The account is told twice, and the first telling is signed and among the docs."""
    (home / "postmortems").mkdir(parents=True)
    project = project.model_copy(update={"docs": [home / "postmortems"]})
    looks = calls(("search_docs", {"query": "fix resolution"}), ("search_incidents", {"query": "fix resolution"}))
    investigator = by_step(explore=lambda asked: looks)
    unsorted = dict.fromkeys(("symptom", "cause", "fix", "recovery"), "")
    with ModelServer(lambda asked: unsorted if _reads_account(asked) else investigator(asked), window=10**6) as model:
        config = model.config() if with_model else Config()
        config.environment, config.knowledge.embeddings = Environment(home=home, database_url=None), "off"
        with open_context(config) as context:
            first = write_postmortem(context, account, project)
            postmortems.sign_off(context, ENGINEER, first.id, first.revision)
            assert MARKER in memory.get(context, ENGINEER, first.id).fix, "There is nothing in memory to leak."
            second = write_postmortem(context, account, project)
            seen = [place for written in (first, second) for place in _in_store(context, written.id)]
    # The model reads the account once for each telling, when the investigation is over.
    readings = [position for position, asked in enumerate(model.asked) if _reads_account(asked)]
    blind = [asked for asked in model.asked if not _reads_account(asked)]
    assert not with_model or (blind and readings[-1] == len(model.asked) - 1 and len(readings) == 2)
    return seen + [f"the model's request at {asked.step}" for asked in blind if MARKER in str(asked.body).lower()]


def _reads_account(asked):
    return not asked.tools and asked.wants("recovery")


def _in_store(context, investigation_id):
    """Its input and report, and every row of its journal and events, which hold each tool's arguments and output."""
    kept = {"the investigation": investigations.get(context, investigation_id).model_dump_json()}
    with context.database.read() as session:
        for table in Row.metadata.sorted_tables:
            if "investigation_id" in table.c:
                rows = session.execute(select(table).filter_by(investigation_id=investigation_id))
                kept[table.name] = " ".join(str(cell) for row in rows for cell in row)
    return [place for place, text in kept.items() if MARKER in text.lower()]
