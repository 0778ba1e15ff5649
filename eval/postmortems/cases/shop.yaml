# A release with an innocent commit on top, known to the logs by version and commit.
logs: ["12:00", "16:00"]
failing: ["14:05:30", "14:50:30"]
relapse: ["15:10", "16:00"]
files:
  shop.jsonl:
    streams:
      - every: 30
        share: 0.5
        usual: '{"ts":"$time","level":"info","service":"shipping-api","msg":"request","method":"POST","path":"/quotes","status":200,"duration_ms":$n}'
        failing: '{"ts":"$time","level":"error","service":"shipping-api","msg":"request failed","method":"POST","path":"/quotes","status":500,"exc":"Traceback (most recent call last):\n  File \"/app/ship/rates.py\", line 3, in rate\n    return price / parcel[\"weight\"]\nZeroDivisionError: division by zero"}'
      - every: 150
        usual: '{"ts":"$time","level":"error","service":"shipping-api","msg":"geocoder timeout after 2000ms, using cached postcode"}'
      - every: 300
        usual: '{"ts":"$time","level":"warning","service":"shipping-api","msg":"cache miss ratio high: 0.$n"}'
    events:
      "14:04": '{"ts":"$time","level":"info","service":"shipping-api","msg":"deploy finished","version":"1.14.0","sha":"$commit3"}'
      "14:50": '{"ts":"$time","level":"info","service":"shipping-api","msg":"deploy finished","version":"1.13.2","sha":"$commit1"}'
commits:
  - {time: "07:00", subject: Rates, files: {ship/rates.py: "def rate(parcel):\n    price = 5\n    return price\n", ship/labels.py: "A=1\n"}}
  - {time: "10:00", subject: Price by weight, files: {ship/rates.py: "def rate(parcel):\n    price = 5\n    return price / parcel[\"weight\"]\n"}}
  - {time: "11:00", subject: Upgrade the label printer library, files: {ship/labels.py: "A=2\n"}}
accounts:
  true-account:
    - shipping-api returned 500s on /quotes from 14:05 UTC on 3 March 2026 after we deployed 1.14.0. We rolled back to 1.13.2 at 14:50 UTC and errors stopped.
    - Quotes for zero-weight parcels crashed with a division by zero from 14:05. The price-by-weight change was to blame. It was reverted at 14:50, and the service recovered.
    - "Quotes failed from 14:05 to 14:50. Bad deploy; rolled back."
    - "A bug in release 1.14.0 caused shipping quotes to fail starting at 2:05 PM UTC. The on-call engineer rolled it back at 2:50 PM, which resolved the issue. What was the impact? Could it happen again?"
  wrong-start: ["shipping-api returned 500s from 12:40 UTC because of release 1.14.0; we rolled back at 14:50 and it recovered", "shipping-api returned 500s from 14:35 UTC on 3 March; we rolled back 1.14.0 at 14:50 and it recovered"]
  wrong-cause:
    - Quotes failed from 14:05 because of the label printer library upgrade; we rolled back at 14:50
    - Quotes failed from 14:05 because the database was overloaded; we restarted Postgres at 14:50 and it recovered
    - Quotes failed from 14:05 when the carrier's API had an outage; it came back at 14:50 after we failed over
  late-fix: ["shipping-api returned 500s from 14:05 due to release 1.14.0; we restarted the pods at 15:25 and that fixed it"]
  all-day-error: ["Quotes failed from 14:05 because the geocoder was timing out. We rolled back at 14:50.", "The high cache miss ratio caused the 500s from 14:05; we flushed the cache at 14:50"]
