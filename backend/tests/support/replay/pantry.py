"""An ASGI app with no framework and no tests, which answers with pages."""

from tests.support.replay import Service

PANTRY = Service(
    {
        "pantry/__init__.py": "",
        "pantry/web.py": """
            def in_stock(jars):
                return sum(1 for jar in jars if jar["is_sealed"])


            def answer(jars, method, path):
                if method == "GET":
                    return 200, f"<p>Pantry 1.4</p><dl><dt>In stock</dt><dd>{in_stock(jars)} jars</dd></dl>"
                if path == "/jars":
                    jars.append({"is_sealed": True})
                else:
                    jars[-1]["is_sealed"] = False
                return 200, "<p>Saved</p>"


            async def app(scope, receive, send):
                await receive()
                if scope["type"] == "lifespan":
                    scope["state"]["jars"] = []
                    return await send({"type": "lifespan.startup.complete"})
                status, page = answer(scope["state"]["jars"], scope["method"], scope["path"])
                headers = [(b"content-type", b"text/html")]
                await send({"type": "http.response.start", "status": status, "headers": headers})
                await send({"type": "http.response.body", "body": page.encode()})
        """,
    },
    """
    from types import SimpleNamespace
    from pantry.web import answer
    jars = []
    for n in range(1, 11):
        for method, path in [("POST", "/jars"), ("POST", f"/jars/{n}/open"), ("GET", "/shelf")]:
            tick()
            served(method, path, SimpleNamespace(status_code=answer(jars, method, path)[0]))
    """,
)
OPEN_JARS_COUNT = ("pantry/web.py", ' if jar["is_sealed"]', "")
RESTYLED = ("pantry/web.py", "<p>Pantry 1.4</p><dl>", "<h1>Pantry 1.5</h1><dl class='h2'>")
