"""Gives a postmortem its number, and keeps the published copy up to date."""

from sqlalchemy import func, select

from inquest.actions.publishing import Destination, NumberTakenError, destination_of
from inquest.domain.errors import SourceError
from inquest.domain.masking import mask
from inquest.service.context import Context
from inquest.service.postmortems.records import document_of, postmortem_row
from inquest.store.tables.postmortems import PostmortemRow

_MOST_ATTEMPTS = 50


def publish(context: Context, postmortem_id: str) -> None:
    """Safe to repeat. A failure is stored with the postmortem, which keeps its number for the next attempt."""
    destination, problem = destination_of(context.config), None
    for _ in range(_MOST_ATTEMPTS):
        with context.database.read() as session:
            row = postmortem_row(session, postmortem_id)
            document = document_of(context, row)
        if row.published_revision == row.revision:
            return
        try:
            if row.number is None:
                _reserve_number(context, postmortem_id, destination)
            else:
                _note_success(context, postmortem_id, row.revision, destination.publish(document))
        except SourceError as error:
            problem = mask(str(error))
            if not isinstance(error, NumberTakenError) or row.location:
                break
            _give_number_back(context, postmortem_id)
    with context.database.write() as session:
        postmortem_row(session, postmortem_id, lock=True).publish_error = problem


def _reserve_number(context: Context, postmortem_id: str, destination: Destination) -> None:
    published = destination.highest_number()
    with context.database.write() as session:
        context.database.lock(session, "postmortem numbers")
        row = postmortem_row(session, postmortem_id, lock=True)
        row.number = row.number or max(published, session.scalar(select(func.max(PostmortemRow.number))) or 0) + 1


def _give_number_back(context: Context, postmortem_id: str) -> None:
    with context.database.write() as session:
        postmortem_row(session, postmortem_id, lock=True).number = None


def _note_success(context: Context, postmortem_id: str, revision: int, location: str) -> None:
    with context.database.write() as session:
        row = postmortem_row(session, postmortem_id, lock=True)
        # If an older text has just overwritten a newer one, this makes the caller go round again.
        row.published_revision, row.location, row.publish_error = revision, location, None
