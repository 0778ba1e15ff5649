"""Flask with a factory, raw SQLite, an API key, no tests, and an access log without bodies."""

from tests.support.replay import Service

LIBRARY = Service(
    {
        "library/__init__.py": "",
        "library/settings.py": """
            import os

            API_KEY = os.environ.get("API_KEY", "local")
            MAX_DAYS = int(os.environ.get("MAX_DAYS", "1"))
            DATABASE = os.environ.get("LIBRARY_DB", "/var/lib/library/library.db")
        """,
        "library/web.py": """
            import sqlite3

            from flask import Flask, abort, request

            from library import settings


            def create_app():
                app = Flask(__name__)
                db = sqlite3.connect(settings.DATABASE, check_same_thread=False)
                db.executescript(
                    "CREATE TABLE books (id INTEGER PRIMARY KEY, title, author);"
                    "CREATE TABLE loans (id INTEGER PRIMARY KEY, book_id, days);"
                )

                @app.before_request
                def authorise():
                    if request.headers.get("X-Api-Key") != settings.API_KEY:
                        abort(401)

                @app.post("/books")
                def add_book():
                    body = request.get_json()
                    row = db.execute("INSERT INTO books VALUES (NULL, ?, ?)", (body["title"], body.get("author")))
                    return {"id": row.lastrowid}, 201

                @app.get("/books")
                def books():
                    rows = db.execute("SELECT title, (SELECT count(*) FROM loans WHERE book_id = b.id) FROM books b")
                    return {"books": [{"title": title, "loans": loans} for title, loans in rows.fetchall()]}

                @app.get("/books/<int:book_id>")
                def book(book_id):
                    row = db.execute("SELECT title, author FROM books WHERE id = ?", (book_id,)).fetchone()
                    title, author = row or abort(404)
                    return {"title": title, "author": (author or "unknown").title()}

                @app.post("/books/<int:book_id>/loans")
                def lend(book_id):
                    db.execute("SELECT 1 FROM books WHERE id = ?", (book_id,)).fetchone() or abort(404)
                    days = request.get_json()["days"]
                    if days > settings.MAX_DAYS:
                        app.logger.warning("loan refused as too long: days=%s", days)
                        abort(400)
                    db.execute("INSERT INTO loans VALUES (NULL, ?, ?)", (book_id, days))
                    return {"days": days}, 201

                return app
        """,
        "docker-compose.yml": """
            services:
              web:
                build: .
                environment:
                  LIBRARY_DB: /data/library.db
                  MAX_DAYS: "28"
        """,
    },
    """
    import os
    os.environ.update(LIBRARY_DB=":memory:", MAX_DAYS="28")
    from library.web import create_app
    client = create_app().test_client()
    def send(method, path, body=None):
        tick()
        return served(method, path, client.open(path, method=method, json=body, headers={"X-Api-Key": "local"}))
    for n in range(1, 21):
        send("POST", "/books", {"title": f"Volume {n}", "author": None if n % 3 == 0 else "ann"})
        send("GET", f"/books/{n}")
        send("POST", f"/books/{n}/loans", {"days": 14})
        send("GET", "/books")
    """,
)
NULL_AUTHOR = ("library/web.py", '(author or "unknown").title()', "author.title()")
RENAMED_SETTING = ("library/settings.py", 'get("MAX_DAYS"', 'get("MAX_LOAN_DAYS"')
QUERY_FOR_EACH_BOOK = (
    "library/web.py",
    'db.execute("SELECT title, (SELECT count(*) FROM loans WHERE book_id = b.id) FROM books b")\n'
    '        return {"books": [{"title": title, "loans": loans} for title, loans in rows.fetchall()]}',
    'db.execute("SELECT title, id FROM books").fetchall()\n'
    '        count = "SELECT count(*) FROM loans WHERE book_id = ?"\n'
    '        return {"books": [{"title": t, "loans": db.execute(count, (i,)).fetchone()[0]} for t, i in rows]}',
)
