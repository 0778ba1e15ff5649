requirements: [Flask==3.0.3, pytest==8.3.4]
releases: [v1.4.0, v1.5.0]
environment: {ROOMLY_DB: ../roomly.db}
faults:
  usage-page:
    description: Facilities say the usage dashboard shows an error for one of the rooms
    files: [roomly/views.py]
    hidden_test: |
      def test_usage_of_a_room_nobody_booked(client):
          assert client.get("/rooms/cedar/usage").json == {"bookings": 0, "average_hours": 0}
  late-bookings:
    description: Some people get a 500 when they book a room, most don't
    files: [roomly/scheduling.py]
    hidden_test: |
      def test_booking_into_the_next_month(client):
          form = {"who": "u1", "start": "2026-01-31T21:00", "hours": 5}
          assert client.post("/rooms/delta/bookings", data=form).json["ends"] == "2026-02-01T02:00:00"
  door-signs:
    description: Scanning the QR code on a meeting room door says not found since this morning
    files: [roomly/scheduling.py]
    hidden_test: |
      def test_slugs_in_any_case(client):
          assert client.get("/rooms/Delta").json["slug"] == "delta"
