requirements: [Django==5.1.4, "psycopg[binary]==3.2.3", redis==5.2.1, pytest==8.3.4, pytest-django==4.9.0]
releases: [checkout-1.8.0, checkout-1.9.0]
environment:
  PYTHONPATH: services/checkout:libs
  DJANGO_SETTINGS_MODULE: config.settings
  DJANGO_SECRET_KEY: example
faults:
  django:
    description: Some customers cannot see a shipping price
    files: [services/checkout/shipping/rates.py]
    hidden_test: |
      def test_rest_of_the_world(client, db):
          assert client.get("/shipping/quote/?country=br").json()["price"] == "24.90"
hidden_test_folder: .
