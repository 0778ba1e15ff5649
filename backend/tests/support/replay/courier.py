"""A WSGI app with no framework, no tests and no bodies in its log."""

from tests.support.replay import Service

COURIER = Service(
    {
        "courier/__init__.py": "",
        "courier/prices.py": """
            def postage(grams):
                return 300 if grams <= 500 else 700
        """,
        "courier/web.py": """
            import json
            import logging

            from courier.prices import postage

            parcels = []


            def answer(environ):
                if environ["REQUEST_METHOD"] == "POST":
                    body = json.load(environ["wsgi.input"])
                    parcels.append({"city": body["city"], "price": postage(body["weight"] * 10)})
                    logging.info("parcel weighed grams=%s", body["weight"] * 10)
                    return "201 Created", {"id": len(parcels)}
                parcel = dict(enumerate(parcels, 1)).get(int(environ["PATH_INFO"].split("/")[2]))
                if parcel is None:
                    return "404 Not Found", {}
                copies = int(environ["QUERY_STRING"].partition("=")[2] or 1)
                return "200 OK", {"labels": [parcel["city"]] * copies}


            def application(environ, start_response):
                try:
                    status, reply = answer(environ)
                except Exception:
                    logging.exception("the request failed")
                    status, reply = "500 Internal Server Error", {}
                start_response(status, [("Content-Type", "application/json")])
                return [json.dumps(reply).encode()]
        """,
    },
    """
    from werkzeug.test import Client
    from courier.web import application
    client = Client(application)
    for n in range(1, 31):
        tick()
        served("POST", "/parcels", client.post("/parcels", json={"city": "York", "weight": n * 10}))
        tick()
        path = f"/parcels/{n}" + "?copies=2" * (n % 2)
        served("GET", path, client.get(path))
    """,
)
NO_DEFAULT_COPIES = ("courier/web.py", "[2] or 1)", "[2])")
SHIFTED_BOUNDARY = ("courier/prices.py", "<= 500", "< 500")
