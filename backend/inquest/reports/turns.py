"""A turn of a conversation about data, as Markdown."""

from inquest.domain.ask import Turn
from inquest.reports.markup import block, plain


def render_turn(turn: Turn, with_sql: bool) -> str:
    text = f"## {plain(turn.question)}\n"
    for line in filter(None, turn.answer.splitlines()):
        if line.startswith("- "):
            text += f"- {plain(line[2:])}\n"
        else:
            text += f"\n{plain(line)}\n"
    text += "".join(f"\n> {plain(note)}\n" for note in turn.notes)
    if with_sql:
        text += "".join(f"\n{plain(query.title)}:\n{block(query.sql, 'sql')}\n" for query in turn.queries)
    return text
