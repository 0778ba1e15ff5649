- subject: Move the services into one repository
  write:
    .gitignore: "__pycache__/\n"
    README.md: "# Shop\n\nEach service is a Django project. Run `python manage.py test` in its folder.\n"
    requirements/base.txt: "Django==5.1.4\npsycopg[binary]==3.2.3\n"
    libs/money/__init__.py: |
      def format_cents(cents):
          return f"{cents // 100}.{cents % 100:02}"
    services/catalog/requirements.txt: "-r ../../requirements/base.txt\n"
    services/catalog/manage.py: &manage |
      import os
      import sys
      from pathlib import Path

      from django.core.management import execute_from_command_line

      if __name__ == "__main__":
          sys.path.append(str(Path(__file__).resolve().parents[2] / "libs"))
          os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
          execute_from_command_line(sys.argv)
    services/catalog/config/__init__.py: ""
    services/catalog/config/settings.py: |
      import os

      SECRET_KEY = os.environ["DJANGO_SECRET_KEY"]
      ROOT_URLCONF = "config.urls"
    services/catalog/config/urls.py: |
      from django.urls import path

      from products import views

      urlpatterns = [path("products/<slug:name>/", views.product)]
    services/catalog/products/__init__.py: ""
    services/catalog/products/views.py: |
      from django.http import JsonResponse

      from money import format_cents

      PRICES = {"mug": 1250}


      def product(request, name):
          return JsonResponse({"price": format_cents(PRICES[name])})
    services/catalog/products/tests.py: |
      from django.test import SimpleTestCase


      class ProductTests(SimpleTestCase):
          def test_price(self):
              self.assertEqual(self.client.get("/products/mug/").json()["price"], "12.50")
    services/checkout/requirements.txt: "-r ../../requirements/base.txt\nredis==5.2.1\n"
    services/checkout/manage.py: *manage
    services/checkout/config/__init__.py: ""
    services/checkout/config/settings.py: |
      import os

      SECRET_KEY = os.environ["DJANGO_SECRET_KEY"]
      ALLOWED_HOSTS = ["*"]
      ROOT_URLCONF = "config.urls"
      INSTALLED_APPS = ["shipping"]
      DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
      TIME_ZONE = "UTC"
      DATABASES = {
          "default": {
              "ENGINE": "django.db.backends.postgresql",
              "HOST": os.environ.get("DB_HOST", "db"),
              "PORT": os.environ.get("DB_PORT", "5432"),
              "NAME": os.environ.get("DB_NAME", "checkout"),
              "USER": os.environ.get("DB_USER", "checkout"),
          }
      }
      CACHES = {
          "default": {
              "BACKEND": "django.core.cache.backends.redis.RedisCache",
              "LOCATION": os.environ.get("CACHE_URL", "redis://cache:6379/1"),
          }
      }
      RELEASE = os.environ.get("RELEASE", "dev")
      LOGGING = {
          "version": 1,
          "formatters": {"json": {"()": "config.logs.JsonFormatter"}},
          "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json"}},
          "loggers": {name: {"handlers": ["console"], "level": "INFO", "propagate": False} for name in ("django", "django.server")},
      }
    services/checkout/config/logs.py: |
      import json
      import logging

      from django.conf import settings


      class JsonFormatter(logging.Formatter):
          def format(self, record):
              entry = {
                  "time": self.formatTime(record),
                  "level": record.levelname,
                  "service": "checkout",
                  "release": settings.RELEASE,
                  "logger": record.name,
                  "message": record.getMessage(),
              }
              if record.exc_info:
                  entry["exc_info"] = self.formatException(record.exc_info)
              return json.dumps(entry)
    services/checkout/config/urls.py: |
      from django.urls import path

      from shipping import views

      urlpatterns = [path("shipping/quote/", views.quote)]
    services/checkout/shipping/__init__.py: ""
    services/checkout/shipping/models.py: |
      from django.contrib.postgres.fields import ArrayField
      from django.db import models


      class Zone(models.Model):
          name = models.TextField()
          countries = ArrayField(models.TextField())
          cents = models.IntegerField()
    services/checkout/shipping/migrations/__init__.py: ""
    services/checkout/shipping/migrations/0001_initial.py: |
      from django.contrib.postgres.fields import ArrayField
      from django.db import migrations, models


      class Migration(migrations.Migration):
          operations = [
              migrations.CreateModel(
                  "Zone",
                  [
                      ("id", models.BigAutoField(primary_key=True)),
                      ("name", models.TextField()),
                      ("countries", ArrayField(models.TextField())),
                      ("cents", models.IntegerField()),
                  ],
              ),
              migrations.RunSQL(
                  "INSERT INTO shipping_zone (name, countries, cents) VALUES "
                  "('home', '{DE}', 490), ('europe', '{FR,NL,AT}', 990), ('world', '{}', 2490)"
              ),
          ]
    services/checkout/shipping/rates.py: |
      from django.core.cache import cache

      from shipping.models import Zone


      def zone_for(country):
          zone = Zone.objects.filter(countries__contains=[country]).first()
          return zone or Zone.objects.get(name="world")


      def cents_for(country):
          return cache.get_or_set(f"rate:{country}", lambda: zone_for(country).cents, 300)
    services/checkout/shipping/views.py: |
      from django.http import JsonResponse

      from money import format_cents
      from shipping.rates import cents_for


      def quote(request):
          country = request.GET.get("country", "DE")
          return JsonResponse({"price": format_cents(cents_for(country))})
    services/checkout/shipping/tests/__init__.py: ""
    services/checkout/shipping/tests/test_quote.py: |
      from django.core.cache import cache
      from django.test import TestCase


      class QuoteTests(TestCase):
          def setUp(self):
              cache.clear()

          def test_price(self):
              self.assertEqual(self.client.get("/shipping/quote/?country=FR").json()["price"], "9.90")

          def test_rates_are_cached(self):
              self.client.get("/shipping/quote/")
              with self.assertNumQueries(0):
                  self.client.get("/shipping/quote/")
- subject: "catalog: add the teapot"
  replace: [[services/catalog/products/views.py, "1250}", '1250, "teapot": 3400}']]
  tag: checkout-1.8.0
- subject: "checkout: accept lower-case countries"
  replace: [[services/checkout/shipping/views.py, '"DE")', '"DE").upper()']]
- subject: "checkout: take the cheapest zone where zones overlap"
  replace: [[services/checkout/shipping/rates.py, ".first()", '.order_by("cents").first()']]
  faults:
    django:
      - [services/checkout/shipping/rates.py, 'zone or Zone.objects.get(name="world")', zone]
- subject: "money: group thousands"
  replace: [[libs/money/__init__.py, "{cents // 100}", "{cents // 100:,}"]]
- subject: "checkout: keep rates for ten minutes"
  replace: [[services/checkout/shipping/rates.py, "300", "600"]]
- subject: "catalog: quote shipping country in the product's answer"
  replace: [[services/catalog/products/views.py, "[name])}", '[name]), "ships_from": "DE"}']]
  tag: checkout-1.9.0
- subject: "checkout: rework the rate cache's keys"
  replace: [[services/checkout/shipping/rates.py, 'f"rate:{country}"', 'f"shipping:v2:{country}"']]
- subject: "checkout: name the currency"
  replace: [[services/checkout/shipping/views.py, "(country))}", '(country)), "currency": "EUR"}']]
