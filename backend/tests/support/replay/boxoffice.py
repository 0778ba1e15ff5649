"""FastAPI as an app object, with SQLAlchemy, bearer tokens from a fixture, and logged bodies."""

from tests.support.replay import Service

BOX_OFFICE = Service(
    {
        "boxoffice/__init__.py": "",
        "boxoffice/app.py": """
            import json
            import logging
            import os
            import secrets
            import threading
            import time

            from fastapi import Depends, FastAPI, Header, HTTPException
            from sqlalchemy import create_engine, text

            log = logging.getLogger("boxoffice")
            app = FastAPI()
            engine = create_engine(os.environ["DATABASE_URL"], pool_timeout=float(os.environ.get("WAIT", 30)))
            tokens, shows, lock, kept = set(), {}, threading.Lock(), []


            def signed_in(authorization: str = Header("")):
                if authorization.removeprefix("Bearer ") not in tokens:
                    raise HTTPException(401)


            @app.post("/login")
            def login():
                tokens.add(token := secrets.token_hex(8))
                return {"token": token}


            @app.post("/shows", status_code=201, dependencies=[Depends(signed_in)])
            def add_show(body: dict):
                show = {"id": f"show_{secrets.token_hex(4)}1", "seats": body["seats"], "sold": 0}
                shows[show["id"]] = show
                log.info("show added show_id=%s body=%s", show["id"], json.dumps(body))
                return show


            @app.post("/shows/{show_id}/tickets", status_code=201, dependencies=[Depends(signed_in)])
            def sell(show_id: str):
                if show_id not in shows:
                    raise HTTPException(404)
                show = shows[show_id]
                with lock:
                    with engine.connect() as connection:
                        connection.execute(text("SELECT 1"))
                        if show["sold"] >= show["seats"]:
                            raise HTTPException(409)
                    time.sleep(0.05)
                    show["sold"] += 1
                if show["sold"] > show["seats"]:
                    log.error("show is oversold show_id=%s", show_id)
                return show
        """,
        "tests/conftest.py": """
            import os
            import tempfile

            import pytest
            from fastapi.testclient import TestClient

            os.environ["DATABASE_URL"] = f"sqlite:///{tempfile.mkdtemp()}/test.db"

            from boxoffice.app import app


            @pytest.fixture
            def client():
                return TestClient(app)


            @pytest.fixture
            def auth(client):
                return {"Authorization": f"Bearer {client.post('/login').json()['token']}"}
        """,
        "tests/test_shows.py": """
            def test_a_ticket_is_sold(client, auth):
                show = client.post("/shows", json={"seats": 50}, headers=auth).json()
                assert client.post(f"/shows/{show['id']}/tickets", headers=auth).json()["sold"] == 1
        """,
    },
    """
    import os
    from concurrent.futures import ThreadPoolExecutor
    os.environ.update(DATABASE_URL=f"sqlite:///{sys.argv[2]}/live.db", WAIT="0.01")
    from fastapi.testclient import TestClient
    from boxoffice.app import app
    client = TestClient(app)
    auth = {"Authorization": f"Bearer {client.post('/login').json()['token']}"}
    def send(path, body=None):
        try:
            return served("POST", path, client.post(path, json=body, headers=auth))
        except Exception:
            logging.exception("Exception in ASGI application")
            access.info('10.0.0.7 - "POST %s HTTP/1.1" 500', path)
    for n in range(12):
        tick()
        tickets = f"/shows/{send('/shows', {'seats': 1}).json()['id']}/tickets"
        tick()
        with ThreadPoolExecutor(3) as threads:
            list(threads.map(send, [tickets] * 3))
    """,
)
NO_LOCK = ("boxoffice/app.py", "with lock:", "if show:")
REWORDED = ("boxoffice/app.py", "add_show(body: dict):", "add_show(wanted: dict):\n    body = wanted")
ONE_THREAD_POOL = ("tests/conftest.py", "return TestClient(app)", "with TestClient(app) as kept:\n        yield kept")
LEAK_WHEN_SOLD_OUT = (
    "boxoffice/app.py",
    """with engine.connect() as connection:
            connection.execute(text("SELECT 1"))
            if show["sold"] >= show["seats"]:
                raise HTTPException(409)
""",
    """kept.append(connection := engine.connect())
        if show["sold"] >= show["seats"]:
            raise HTTPException(409)
        connection.close()
""",
)
