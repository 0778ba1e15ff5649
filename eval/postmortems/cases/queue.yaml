# A token expires. Celery.
logs: ["02:00", "09:00"]
failing: ["05:00", "06:10"]
relapse: ["07:00", "07:30"]
files:
  worker.log:
    stamp: "%Y-%m-%d %H:%M:%S,000"
    streams:
      - every: 45
        usual: '[$time: INFO/ForkPoolWorker-2] Task sync.push[$id] succeeded in 0.${n}s'
        failing: '[$time: ERROR/ForkPoolWorker-2] Task sync.push[$id] raised unexpected: HTTPError("401 Client Error: Unauthorized for url: https://api.crm.example/v2/contacts")'
      - every: 400
        usual: '[$time: WARNING/MainProcess] Substantial drift from celery@w2 may mean clocks are out of sync'
accounts:
  true-account:
    - CRM sync jobs failed from 05:00 because our API token for the CRM expired. Rotated it at 06:10.
    - "sync stopped working at 5am: the credentials had been revoked. New key in place 6:10am."
  wrong-start: ["CRM sync failed from 03:30 with 401s because the CRM key expired. We rotated the key at 06:10."]
  wrong-cause: ["CRM sync failed from 05:00 because the CRM was rate limiting us. We lowered concurrency at 06:10."]
  late-fix: ["CRM sync failed from 05:00 because the CRM token expired. We rotated it at 07:15."]
  all-day-error: ["Sync failed from 05:00 due to clock drift between workers. We fixed NTP at 06:10."]
