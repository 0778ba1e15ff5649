"""Postmortems: asking for one, reading it, editing it and signing it off."""

from inquest.service.postmortems.publishing import publish
from inquest.service.postmortems.records import find, get, link, listed
from inquest.service.postmortems.review import edit, sign_off
from inquest.service.postmortems.writing import complete, start, unfinished

__all__ = ["complete", "edit", "find", "get", "link", "listed", "publish", "sign_off", "start", "unfinished"]
