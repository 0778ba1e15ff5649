- subject: "feat: parcel worker"
  write:
    .gitignore: "__pycache__/\n"
    README.md: "# parcels\n\nConsumes the warehouse's spool: labels, quotes and tracking.\n\n    PARCELS_CONFIG=deploy/production.ini python -m parcels SPOOL\n"
    pyproject.toml: |
      [project]
      name = "parcels"
      version = "2.2.0"
      dependencies = []

      [project.optional-dependencies]
      test = ["pytest"]

      [tool.pytest.ini_options]
      pythonpath = ["src"]
    deploy/production.ini: |
      [worker]
      attempts = 3

      [rates]
      base_cents = 490
      cents_per_kg = 60
    deploy/parcels.service: |
      [Service]
      WorkingDirectory=/opt/parcels
      Environment=PARCELS_CONFIG=deploy/production.ini
      ExecStart=/opt/parcels/venv/bin/python -m parcels /var/spool/parcels
    src/parcels/__init__.py: ""
    src/parcels/__main__.py: |
      import sys

      from parcels.worker import Worker, configure_logging

      configure_logging()
      Worker(sys.argv[1]).run_forever()
    src/parcels/config.py: |
      import configparser
      import os

      DEFAULTS = {'worker': {'attempts': '1'}, 'rates': {'base_cents': '500', 'cents_per_kg': '50'}}


      def load():
          parser = configparser.ConfigParser()
          parser.read_dict(DEFAULTS)
          parser.read(os.environ.get('PARCELS_CONFIG', []))
          return parser
    src/parcels/errors.py: |
      class Rejected(Exception):
          """The job can never succeed; do not retry it."""
    src/parcels/zpl.py: |
      def field(row, text):
          return '^FO40,%d^FD%s^FS' % (40 + 50 * row, text)


      def render(lines):
          body = ''.join(field(row, text) for row, text in enumerate(lines))
          return ('^XA^CI28' + body + '^XZ').encode('utf-8')
    src/parcels/tasks.py: |
      import math

      from parcels import zpl
      from parcels.errors import Rejected

      REGISTRY = {}


      def task(name):
          def register(fn):
              REGISTRY[name] = fn
              return fn
          return register


      @task('label.print')
      def print_label(ctx, parcel, street, city):
          if not street:
              raise Rejected('no street address')
          ctx.printed[parcel] = zpl.render([parcel, street, city])
          return len(ctx.printed[parcel])


      @task('rate.quote')
      def quote(ctx, parcel, grams):
          rates = ctx.config['rates']
          return rates.getint('base_cents') + math.ceil(grams / 1000) * rates.getint('cents_per_kg')


      @task('tracking.update')
      def track(ctx, parcel, code):
          if code in ('PU', 'IT', 'OD'):
              state = 'moving'
          elif code in ('DL', 'DN'):
              state = 'delivered'
          elif code == 'RT':
              state = 'returned'
          else:
              raise Rejected('unknown carrier code %s' % code)
          ctx.states[parcel] = state
          return state
    src/parcels/worker.py: |
      import json
      import logging
      import time
      from pathlib import Path

      from parcels import config
      from parcels.errors import Rejected
      from parcels.tasks import REGISTRY

      log = logging.getLogger('parcels.worker')


      def configure_logging():
          logging.basicConfig(level=logging.INFO, format='[%(asctime)s: %(levelname)s/%(processName)s] %(message)s')


      class Context:
          def __init__(self):
              self.config = config.load()
              self.printed = {}
              self.states = {}


      class Worker:
          def __init__(self, spool):
              self.spool = Path(spool)
              self.ctx = Context()

          def run_forever(self):
              while True:
                  self.drain()
                  time.sleep(1)

          def drain(self):
              for path in sorted(self.spool.glob('*.json')):
                  job = json.loads(path.read_text())
                  path.rename(path.with_suffix('.done' if self.handle(job) else '.dead'))

          def handle(self, job):
              name = '%s[%s]' % (job['task'], job['id'])
              log.info('Task %s received kwargs=%r', name, job['kwargs'])
              for attempt in range(self.ctx.config.getint('worker', 'attempts')):
                  try:
                      result = REGISTRY[job['task']](self.ctx, **job['kwargs'])
                  except Rejected as exc:
                      log.warning('Task %s rejected: %s', name, exc)
                      return False
                  except Exception:
                      log.exception('Task %s raised unexpected (attempt %d)', name, attempt + 1)
                  else:
                      log.info('Task %s succeeded: %r', name, result)
                      return True
              return False
    test/tasks_test.py: |
      import unittest

      from parcels import tasks
      from parcels.errors import Rejected
      from parcels.worker import Context


      class TasksTest(unittest.TestCase):
          def setUp(self):
              self.ctx = Context()

          def test_label(self):
              tasks.print_label(self.ctx, 'P1', '1 High St', 'Leeds')
              self.assertIn(b'Leeds', self.ctx.printed['P1'])

          def test_quote(self):
              self.assertEqual(tasks.quote(self.ctx, 'P1', 1200), 600)

          def test_tracking(self):
              self.assertEqual(tasks.track(self.ctx, 'P1', 'DL'), 'delivered')
              with self.assertRaises(Rejected):
                  tasks.track(self.ctx, 'P1', '??')
- subject: "test: cover the spool"
  write:
    test/worker_test.py: |
      import json

      from parcels.worker import Worker


      def test_drain(tmp_path):
          job = {'id': '1', 'task': 'rate.quote', 'kwargs': {'parcel': 'P1', 'grams': 10}}
          (tmp_path / '1.json').write_text(json.dumps(job))
          Worker(tmp_path).drain()
          assert (tmp_path / '1.done').exists()
- subject: "docs: dead letters"
  write: {docs/dead-letters.md: "# Dead letters\n\nA job that is rejected or keeps failing is renamed to `.dead`. Rename it back to retry.\n"}
  tag: "2.2.0"
- subject: "ops: restart on failure"
  append: {deploy/parcels.service: "Restart=on-failure\n"}
- subject: "feat: barcode on labels"
  git: [[checkout, -q, -b, barcodes]]
  replace:
    - [src/parcels/zpl.py, "def render(lines):\n", "def barcode(value):\n    return '^FO40,300^BCN,90^FD%s^FS' % value\n\n\ndef render(lines):\n"]
    - [src/parcels/zpl.py, "enumerate(lines))\n", "enumerate(lines))\n    body += barcode(lines[0])\n"]
  write:
    test/barcode_test.py: |
      from parcels import tasks
      from parcels.worker import Context


      def test_label_has_barcode():
          ctx = Context()
          tasks.print_label(ctx, 'P1', '1 High St', 'Leeds')
          assert b'^BCN,90^FDP1' in ctx.printed['P1']
  faults:
    labels: [[src/parcels/zpl.py, "'utf-8'", "'latin-1'"]]
- subject: "fix: move the barcode clear of the address"
  replace: [[src/parcels/zpl.py, "40,300", "40,340"]]
- subject: "refactor: table of carrier codes"
  git: [[checkout, -q, main]]
  replace:
    - - src/parcels/tasks.py
      - |2
            if code in ('PU', 'IT', 'OD'):
                state = 'moving'
            elif code in ('DL', 'DN'):
                state = 'delivered'
            elif code == 'RT':
                state = 'returned'
            else:
      - "    state = STATES.get(code)\n    if state is None:\n"
    - [src/parcels/tasks.py, "REGISTRY = {}\n", "REGISTRY = {}\nSTATES = {'PU': 'moving', 'IT': 'moving', 'OD': 'moving', 'DL': 'delivered', 'DN': 'delivered', 'RT': 'returned'}\n"]
  faults:
    tracking: [[src/parcels/tasks.py, " 'DN': 'delivered',", ""]]
- subject: "Merge pull request #41 from barcodes"
  git: [[merge, -q, --no-ff, --no-commit, barcodes]]
- subject: "ops: May tariff"
  replace: [[deploy/production.ini, "base_cents = 490", "base_cents = 520"], [deploy/production.ini, "per_kg = 60", "per_kg = 62"]]
  faults:
    quotes: [[deploy/production.ini, "per_kg = 62", "per_kg = 62.5"]]
- subject: "refactor: zpl -> printing"
  git: [[mv, src/parcels/zpl.py, src/parcels/printing.py]]
  replace: [[src/parcels/tasks.py, "import zpl", "import printing"], [src/parcels/tasks.py, "zpl.render", "printing.render"]]
- subject: "style: format everything"
  reformat: true
- subject: "feat: track parcels held at customs"
  replace: [[src/parcels/tasks.py, '"RT": "returned",', "\"RT\": \"returned\",\n    \"CH\": \"held\","]]
- subject: "feat: charge at least one kilo"
  replace: [[src/parcels/tasks.py, "math.ceil(grams / 1000)", "max(1, math.ceil(grams / 1000))"]]
- subject: "fix: set label width"
  replace: [[src/parcels/printing.py, "^XA^CI28", "^XA^PW812^CI28"]]
- subject: "ops: two attempts are enough"
  replace: [[deploy/production.ini, "attempts = 3", "attempts = 2"]]
- subject: "chore: release 2.3.0"
  replace: [[pyproject.toml, "2.2.0", "2.3.0"]]
  tag: "2.3.0"
