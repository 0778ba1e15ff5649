# A database goes down for a quarter of an hour of a whole day. Go's logger, with no levels.
logs: ["00:00", "23:00"]
failing: ["18:12", "18:27"]
relapse: ["19:00", "19:10"]
files:
  api.log:
    stamp: "%Y/%m/%d %H:%M:%S"
    streams:
      - every: 40
        usual: '$time handled GET /v1/items status=200 dur=${n}ms'
        failing: '$time error: query items: dial tcp 10.2.0.7:5432: connect: connection refused'
      - every: 500
        usual: '$time error: webhook delivery to hooks.partner.example failed: context deadline exceeded'
accounts:
  true-account:
    - The primary database went down at 18:12 and the API failed until we promoted the replica at 18:27.
    - API outage, 18:12 - 18:27 UTC. Postgres crashed. DBA restarted it at 18:26.
    - "api errors from 6.12pm; couldn't reach the db (10.2.0.7); network team fixed a firewall rule at 6.27pm"
  wrong-start: ["The API was failing from 17:30 since Postgres was down. Failed over at 18:27."]
  wrong-cause: ["API errors from 18:12, caused by a bad deploy, rolled back at 18:27", "API errors from 18:12 as Redis was down; restarted it at 18:27"]
  late-fix: ["The API failed from 18:12 because the database was unreachable; we failed over at 18:45"]
  all-day-error: ["The API failed from 18:12 because webhook deliveries to the partner were timing out. We paused webhooks at 18:27."]
