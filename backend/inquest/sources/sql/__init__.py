"""Read-only SQL on PostgreSQL, SQLite and data files."""

from pathlib import Path

from inquest.domain.errors import SourceError
from inquest.sources.sql.database import Database, QueryError, QueryLimits, Rows

__all__ = ["Database", "QueryError", "QueryLimits", "Rows", "database_at"]


def database_at(url: str, limits: QueryLimits) -> Database:
    """The database at a `postgresql://` or `sqlite:///` URL, or in an SQLite, CSV, Parquet or xlsx file."""
    scheme, is_url, rest = url.partition("://")
    kind = scheme.partition("+")[0].lower() if is_url else "file"
    if kind in ("postgres", "postgresql"):
        from inquest.sources.sql.postgres import Postgres

        return Postgres(f"postgresql://{rest}", limits)
    if kind not in ("sqlite", "file"):
        raise SourceError(f"Inquest cannot read {kind[:20]} databases; give a postgresql:// or sqlite:/// URL.")

    from inquest.sources.sql.files import DataFiles
    from inquest.sources.sql.sqlite import Sqlite, is_sqlite

    path = Path(rest.removeprefix("/").partition("?")[0] if kind == "sqlite" else rest or url).expanduser()
    if not path.exists():
        raise SourceError("The database is neither a URL nor a file that exists; check --db.")
    return Sqlite(path, limits) if kind == "sqlite" or is_sqlite(path) else DataFiles([path], limits)
