"""A job that talks to another host, which a sandbox cannot reach, and reports its errors as Sentry events."""

from tests.support.replay import Service

MAILER = Service(
    {
        "mailer/__init__.py": "",
        "mailer/config.py": """
            import os

            RELAY = os.environ.get("MAIL_RELAY", "fallback.invalid")
        """,
        "mailer/jobs.py": """
            from mailer import config


            def greeting(name, locale):
                return {"en": "Hello", "de": "Hallo"}.get(locale, "Hello") + f", {name}"


            def send(relay, name, locale):
                relay.deliver(config.RELAY, greeting(name, locale))
        """,
        "deploy/mailer.yaml": """
            kind: CronJob
            spec:
              containers:
                - name: mailer
                  env:
                    - name: MAIL_RELAY
                      value: "relay.example.com"
        """,
    },
    """
    import json, os, traceback
    os.environ["MAIL_RELAY"] = "relay.example.com"
    from mailer.jobs import send
    class Relay:
        def deliver(self, host, text):
            if host != "relay.example.com" or (os.path.exists("relay-is-down") and now % 60):
                raise ConnectionRefusedError(f"cannot reach {host}")
    def event(**fields):
        print(json.dumps({"timestamp": now, "platform": "python", "event_id": f"{int(now):032x}", **fields}))
    for n in range(60):
        tick()
        try:
            send(Relay(), "Ada", ["en", "de", "fr"][n % 3])
            event(level="info", message="mail sent")
        except Exception as error:
            frames = [
                {"abs_path": frame.f_code.co_filename, "function": frame.f_code.co_name, "lineno": line,
                 "vars": {name: repr(value) for name, value in frame.f_locals.items()}}
                for frame, line in traceback.walk_tb(error.__traceback__.tb_next)
            ]
            raised = {"type": type(error).__name__, "value": str(error), "stacktrace": {"frames": frames}}
            event(level="error", exception={"values": [raised]})
    """,
)
NO_DEFAULT_LOCALE = ("mailer/jobs.py", '.get(locale, "Hello")', "[locale]")
RENAMED_RELAY = ("mailer/config.py", '"MAIL_RELAY"', '"SMTP_RELAY"')
RELAY_IS_DOWN = [("relay-is-down", "", "for an hour"), ("mailer/config.py", "import os", "import os  # Settings.")]
