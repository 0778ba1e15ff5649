requirements: [pytest==8.3.4]
releases: ["2.2.0", "2.3.0"]
pythonpath: src
hidden_test_folder: test
environment: {PARCELS_CONFIG: deploy/production.ini}
faults:
  labels:
    description: The warehouse says some shipping labels never come out of the printer
    files: [src/parcels/printing.py]
    hidden_test: |
      from parcels import tasks
      from parcels.worker import Context


      def test_label_in_greek():
          ctx = Context()
          tasks.print_label(ctx, "P1", "Ερμού 5", "Αθήνα")
          assert "Αθήνα".encode() in ctx.printed["P1"]
  quotes:
    description: rate.quote jobs are all ending up in the dead letters
    files: [deploy/production.ini]
    hidden_test: |
      from parcels import tasks
      from parcels.worker import Context


      def test_quote_with_production_settings(monkeypatch):
          monkeypatch.setenv("PARCELS_CONFIG", "deploy/production.ini")
          assert 600 <= tasks.quote(Context(), "P1", 2000) <= 650
  tracking:
    description: Customers got their parcel but tracking never changes to delivered
    files: [src/parcels/tasks.py]
    hidden_test: |
      from parcels import tasks
      from parcels.worker import Context


      def test_delivered_to_a_neighbour():
          assert tasks.track(Context(), "P1", "DN") == "delivered"
