- subject: Initial import
  write:
    .gitignore: "__pycache__/\n*.db\n"
    README.md: "# roomly\n\nMeeting room booking.\n\n    flask --app wsgi run\n    pytest\n"
    requirements.txt: "Flask==3.0.3\n"
    requirements-dev.txt: "-r requirements.txt\npytest==8.3.4\n"
    wsgi.py: |
      from roomly import create_app

      application = create_app()
    roomly/__init__.py: |
      import logging
      import os

      from flask import Flask


      def create_app(test_config=None):
          app = Flask(__name__)
          app.config.from_mapping(DATABASE=os.environ.get('ROOMLY_DB', 'roomly.db'), MAX_HOURS=8)
          if test_config:
              app.config.update(test_config)
          app.logger.setLevel(logging.INFO)

          from . import db, views
          app.teardown_appcontext(db.close_db)
          app.register_blueprint(views.bp)
          return app
    roomly/schema.sql: |
      CREATE TABLE room (id INTEGER PRIMARY KEY, slug TEXT UNIQUE NOT NULL, seats INTEGER NOT NULL);
      CREATE TABLE booking (id INTEGER PRIMARY KEY, room_id INTEGER NOT NULL REFERENCES room (id),
                            who TEXT NOT NULL, starts TEXT NOT NULL, ends TEXT NOT NULL);
      INSERT INTO room (slug, seats) VALUES ('atlas', 12), ('borealis', 6), ('cedar', 4), ('delta', 2);
    roomly/db.py: |
      import sqlite3

      from flask import current_app, g


      def get_db():
          if 'db' not in g:
              g.db = sqlite3.connect(current_app.config['DATABASE'])
              g.db.row_factory = sqlite3.Row
          return g.db


      def close_db(exc=None):
          db = g.pop('db', None)
          if db is not None:
              db.close()


      def init_db():
          with current_app.open_resource('schema.sql') as f:
              get_db().executescript(f.read().decode())
    roomly/helpers.py: |
      from datetime import datetime, timedelta

      from flask import abort

      from .db import get_db


      def room_or_404(slug):
          room = get_db().execute('SELECT * FROM room WHERE slug = ?', (slug.lower(),)).fetchone()
          if room is None:
              abort(404)
          return room


      def slot(start, hours):
          starts = datetime.fromisoformat(start)
          return starts, starts + timedelta(hours=hours)


      def length_in_hours(booking):
          return (datetime.fromisoformat(booking['ends']) - datetime.fromisoformat(booking['starts'])) / timedelta(hours=1)
    roomly/views.py: |
      from flask import Blueprint, abort, current_app, jsonify, request

      from .db import get_db
      from .helpers import length_in_hours, room_or_404, slot

      bp = Blueprint('rooms', __name__)


      @bp.get('/rooms')
      def index():
          rows = get_db().execute('SELECT slug, seats FROM room ORDER BY slug')
          return jsonify([dict(r) for r in rows])


      @bp.get('/rooms/<slug>')
      def show(slug):
          room = room_or_404(slug)
          return {'slug': room['slug'], 'seats': room['seats']}


      @bp.post('/rooms/<slug>/bookings')
      def book(slug):
          room = room_or_404(slug)
          who, start, hours = request.form['who'], request.form['start'], request.form.get('hours', 1, type=int)
          current_app.logger.info('booking requested who=%s start=%s hours=%s', who, start, hours)
          if not 0 < hours <= current_app.config['MAX_HOURS']:
              abort(400)
          starts, ends = (t.isoformat() for t in slot(start, hours))
          db = get_db()
          cur = db.execute('INSERT INTO booking (room_id, who, starts, ends) VALUES (?, ?, ?, ?)', (room['id'], who, starts, ends))
          db.commit()
          return {'id': cur.lastrowid, 'starts': starts, 'ends': ends}, 201


      @bp.get('/rooms/<slug>/usage')
      def usage(slug):
          room = room_or_404(slug)
          rows = get_db().execute('SELECT * FROM booking WHERE room_id = ?', (room['id'],)).fetchall()
          total = 0
          for row in rows:
              total += length_in_hours(row)
          average = total / len(rows) if rows else 0
          return {'bookings': len(rows), 'average_hours': average}
    tests/__init__.py: ""
    tests/conftest.py: |
      import pytest

      from roomly import create_app
      from roomly.db import init_db


      @pytest.fixture
      def app(tmp_path):
          app = create_app({'TESTING': True, 'DATABASE': str(tmp_path / 'test.db')})
          with app.app_context():
              init_db()
          return app


      @pytest.fixture
      def client(app):
          return app.test_client()
    tests/test_rooms.py: |
      def book(client, start='2026-01-05T09:00', hours=2):
          return client.post('/rooms/atlas/bookings', data={'who': 'u17', 'start': start, 'hours': hours})


      def test_index(client):
          assert len(client.get('/rooms').json) == 4


      def test_show(client):
          assert client.get('/rooms/atlas').json['seats'] == 12
          assert client.get('/rooms/attic').status_code == 404


      def test_book(client):
          assert book(client).json['ends'] == '2026-01-05T11:00:00'


      def test_usage(client):
          book(client)
          assert client.get('/rooms/atlas/usage').json['average_hours'] == 2
- subject: Refuse double bookings
  replace:
    - - roomly/views.py
      - "    db = get_db()\n"
      - |2
            db = get_db()
            if db.execute('SELECT 1 FROM booking WHERE room_id = ? AND starts < ? AND ends > ?', (room['id'], ends, starts)).fetchone():
                current_app.logger.warning('room %s is taken at %s', slug, starts)
                abort(409)
  append:
    tests/test_rooms.py: |


      def test_clash(client):
          book(client)
          assert book(client, '2026-01-05T10:00').status_code == 409
- subject: Add health endpoint for the load balancer
  append:
    roomly/views.py: |


      @bp.get('/healthz')
      def health():
          return 'ok'
- subject: Calendar export
  write:
    roomly/calendar.py: |
      from flask import Blueprint, request

      from .db import get_db

      bp = Blueprint('calendar', __name__)


      @bp.get('/calendar.ics')
      def export():
          limit = int(request.args.get('limit', 50))
          rows = get_db().execute('SELECT * FROM booking ORDER BY starts DESC LIMIT ?', (limit,))
          events = ''.join('BEGIN:VEVENT\nDTSTART:%s\nEND:VEVENT\n' % r['starts'] for r in rows)
          return 'BEGIN:VCALENDAR\n' + events + 'END:VCALENDAR\n'
  replace:
    - [roomly/__init__.py, "import db, views", "import calendar, db, views"]
    - [roomly/__init__.py, "    return app", "    app.register_blueprint(calendar.bp)\n    return app"]
  tag: v1.4.0
- subject: Document the booking form
  append: {README.md: "\nBook with a form POST of `who`, `start` and `hours`.\n"}
- subject: Look rooms up by number too
  replace:
    - - roomly/helpers.py
      - "    room = get_db().execute('SELECT * FROM room WHERE slug = ?', (slug.lower(),)).fetchone()\n"
      - |2
            column = 'id' if slug.isdigit() else 'slug'
            room = get_db().execute(f'SELECT * FROM room WHERE {column} = ?', (slug.lower(),)).fetchone()
  append:
    tests/test_rooms.py: |


      def test_show_by_number(client):
          assert client.get('/rooms/2').json['slug'] == 'borealis'
  faults:
    door-signs: [[roomly/helpers.py, "slug.lower()", "slug"]]
- subject: Filter the room list by size
  replace:
    - [roomly/views.py, "FROM room ORDER BY slug')", "FROM room WHERE seats >= ? ORDER BY slug', (request.args.get('seats', 0, type=int),))"]
- subject: Tidy up views
  replace:
    - [roomly/views.py, "    total = 0\n    for row in rows:\n        total += length_in_hours(row)\n", "    lengths = [length_in_hours(row) for row in rows]\n"]
    - [roomly/views.py, "total / len(rows) if rows else 0", "sum(lengths) / len(lengths) if lengths else 0"]
    - [roomly/views.py, "[dict(r) for r in rows]", "list(map(dict, rows))"]
  faults:
    usage-page: [[roomly/views.py, " if lengths else 0", ""]]
- subject: Drop seconds from slots
  git: [[checkout, -q, -b, panel-sync]]
  replace:
    - [roomly/helpers.py, "fromisoformat(start)\n", "fromisoformat(start).replace(second=0, microsecond=0)\n"]
  faults:
    late-bookings: [[roomly/helpers.py, "starts + timedelta(hours=hours)", "starts.replace(hour=starts.hour + hours)"]]
- subject: Describe the wall panels
  write: {docs/panels.md: "# Wall panels\n\nPanels poll their room every minute and book from the current time.\n"}
- subject: Return 20 calendar events by default
  git: [[checkout, -q, main]]
  replace: [[roomly/calendar.py, "'limit', 50", "'limit', 20"]]
- subject: Merge branch 'panel-sync'
  git: [[merge, -q, --no-ff, --no-commit, panel-sync]]
- subject: Rename helpers to scheduling
  git: [[mv, roomly/helpers.py, roomly/scheduling.py]]
  replace: [[roomly/views.py, "from .helpers", "from .scheduling"]]
- subject: Run the formatter
  reformat: true
- subject: Round the usage figures
  replace: [[roomly/views.py, '"average_hours": average}', '"average_hours": round(average, 1)}']]
- subject: Say which room was not found
  replace: [[roomly/scheduling.py, "abort(404)", 'abort(404, f"No room called {slug}")']]
- subject: Allow ten-hour bookings for workshops
  replace: [[roomly/__init__.py, "MAX_HOURS=8", "MAX_HOURS=10"]]
- subject: Release 1.5.0
  write: {CHANGES.md: "## 1.5.0\n\n- Room numbers in URLs\n- Size filter\n- Longer bookings\n"}
  tag: v1.5.0
