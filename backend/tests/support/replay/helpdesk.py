"""A Django service in a monorepo, whose tests sign in."""

from tests.support.replay import Service

_FILES = {
    "manage.py": """
        import os
        import sys

        from django.core.management import execute_from_command_line

        if __name__ == "__main__":
            os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
            execute_from_command_line(sys.argv)
    """,
    "requirements.txt": "django\n",
    "config/__init__.py": "",
    "config/settings.py": """
        SECRET_KEY = "test"
        ALLOWED_HOSTS = ["*"]
        ROOT_URLCONF = "tickets.views"
        INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions", "tickets"]
        MIDDLEWARE = [
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ]
        MIGRATION_MODULES = {"auth": None, "contenttypes": None, "sessions": None}
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
        DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
    """,
    "tickets/__init__.py": "",
    "tickets/models.py": """
        from django.db import models


        class Ticket(models.Model):
            author = models.ForeignKey("auth.User", models.CASCADE)
            title = models.CharField(max_length=80)
            team = models.CharField(max_length=20, null=True, default="support")
    """,
    "tickets/views.py": """
        import json

        from django.contrib.auth.decorators import login_required
        from django.http import JsonResponse
        from django.shortcuts import get_object_or_404
        from django.urls import path

        from tickets.models import Ticket


        @login_required
        def tickets(request):
            if request.method == "POST":
                ticket = Ticket.objects.create(author=request.user, title=json.loads(request.body)["title"])
                return JsonResponse({"id": ticket.id}, status=201)
            found = Ticket.objects.select_related("author")
            return JsonResponse({"tickets": [[each.title, each.author.username] for each in found]})


        @login_required
        def ticket(request, pk):
            width = int(request.GET.get("width") or 80)
            found = get_object_or_404(Ticket, pk=pk)
            return JsonResponse({"title": found.title[:width], "team": (found.team or "").upper()})


        urlpatterns = [path("tickets/", tickets), path("tickets/<int:pk>/", ticket)]
    """,
    "tickets/tests.py": """
        from django.contrib.auth.models import User
        from django.test import TestCase

        from tickets.models import Ticket


        class TicketTests(TestCase):
            def setUp(self):
                self.user = User.objects.create(username="ann")
                self.client.force_login(self.user)

            def test_a_ticket_is_shown(self):
                ticket = Ticket.objects.create(author=self.user, title="Printer")
                response = self.client.get(f"/tickets/{ticket.id}/")
                self.assertEqual(response.json()["title"], "Printer")
    """,
}
HELPDESK = Service(
    {f"services/helpdesk/{path}": text for path, text in _FILES.items()} | {"services/mailer/app.py": "print(1)\n"},
    """
    import os, django
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    django.setup()
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client
    from tickets.models import Ticket
    call_command("migrate", run_syncdb=True, verbosity=0)
    client = Client(raise_request_exception=False)
    client.force_login(User.objects.create(username="bob"))
    for n in range(1, 21):
        tick()
        served("POST", "/tickets/", client.post("/tickets/", {"title": "Help"}, content_type="application/json"))
        Ticket.objects.filter(id=n - n % 3).update(team=None)
        for path in (f"/tickets/{n}/" + "?width=" * (n % 2), "/tickets/"):
            tick()
            served("GET", path, client.get(path))
    """,
    "services/helpdesk",
)
EMPTY_WIDTH = ("services/helpdesk/tickets/views.py", 'get("width") or 80', 'get("width", 80)')
NULL_TEAM = ("services/helpdesk/tickets/views.py", '(found.team or "")', "found.team")
