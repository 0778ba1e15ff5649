"""What to log next time, so that a failure can be replayed."""

from inquest.lab.replay.probe.clues import Lead


def advice_for(leads: list[Lead], has_logs: bool) -> list[str]:
    if not has_logs:
        return ["Pass --logs, so that the failing request or job can be replayed; or pass --repro."]
    lines = [line for lead in leads if lead.kind != "silent" and (line := _missing_from(lead))]
    return list(dict.fromkeys(lines))[:3]


def _missing_from(lead: Lead) -> str | None:
    requests = [each.request for each in lead.occurrences if each.request]
    where = f"{lead.places[-1].function} in {lead.places[-1].path}" if lead.places else lead.title
    if lead.kind == "status":
        return f"Log why {lead.title}, with the traceback if there is one."
    if lead.kind == "slowdown":
        return f"{lead.title}: log its number of queries and the duration of each outgoing call."
    has_variables = any(place.variables for place in lead.places)
    if not (requests or has_variables or any(each.payloads or each.argv for each in lead.occurrences)):
        return f"Log the input of {where} when it fails: the request, the job's payload, or the local variables."
    for request in requests[:1]:
        if request.method != "GET" and request.body is None and not request.values:
            return f"Log the body of {request.endpoint} when it fails, without its secrets, under the request's id."
    return f"Log what {where} read from the database and from other services when it fails."
