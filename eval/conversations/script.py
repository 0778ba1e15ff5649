"""A scripted model for the example. It knows no figure: it reads the playbook, writes SQL, mends a misspelt column,
and repeats what it is shown."""

import json
import re

from conversations.stores import STORES
from tests.support.model_server import Asked, Says, calls

_FIGURES = "sum(orders), 100 * sum(breached_orders) / sum(orders), weighted_avg(avg_or2a_minutes, orders)"
_DAY = "FROM store_hours WHERE date = '2026-04-22'"
_STORE = f"{_DAY} AND store = 'BLR-Koramangala'"
_SQL = [
    f"SELECT {_FIGURES} {_DAY} AND city = 'Bengaluru'",
    f"SELECT {_FIGURES} {_STORE}",
    f"SELECT hour, {_FIGURES} {_STORE} AND hour < 12 GROUP BY hour ORDER BY hour",
    None,
    f"SELECT {_FIGURES} {_STORE} AND hour = 22",
    f"SELECT {_FIGURES} {_DAY} AND store = 'BLR-Indiranagar' AND hour = 22",
]


def reply(asked: Asked) -> Says | dict[str, str]:
    question = asked.text[asked.text.rindex("the question to answer") - 200 :]
    sql = next(
        sql for turn, sql in zip(STORES.turns, _SQL, strict=True) if any(each in question for each in turn.phrasings)
    )
    results = asked.text[asked.text.find("a call of yours") :]
    if not asked.tools:
        rows = [json.loads(line) for line in re.findall(r"(?m)^\[\d.*\]$", results)]
        lines = [" / ".join(f"{cell:.2f}" for cell in row) for row in rows]
        fired = re.findall(r"(?m)^- [\w -]+: \d\d:00 \(.*$", asked.text.rpartition("by fixed rules")[2]) if sql else []
        return {"answer": "\n".join([*lines, *fired, "."] if sql else re.findall(r"\*\*OR2A\*\*: (.*)", results))}
    if "read_doc" not in results:
        return calls(("read_doc", {"name": "playbook.md"}))
    if sql and "The query failed" not in results:
        return calls(("run_sql", {"sql": sql.replace("breached_orders", "breaches")}))
    if sql and not re.search(r"\d+ of \d+ rows", results):
        return calls(("run_sql", {"sql": sql, "chart": "line"}))
    return calls(("finish", {}))
