# A feature flag, turned on and off again. Ruby's logger.
logs: ["08:00", "14:00"]
failing: ["10:02", "10:41"]
relapse: ["11:30", "11:50"]
files:
  app.log:
    stamp: "%Y-%m-%dT%H:%M:%S.123456"
    streams:
      - every: 12
        share: 0.4
        usual: 'I, [$time #41]  INFO -- : [$id] Completed 200 OK in ${n}ms'
        failing: |
          F, [$time #41] FATAL -- : [$id] NoMethodError (undefined method `currency' for nil): app/models/invoice.rb:31:in `total'
          I, [$time #41]  INFO -- : [$id] Completed 500 Internal Server Error in ${n}ms
      - every: 100
        usual: 'W, [$time #41]  WARN -- : DEPRECATION WARNING: update_attributes is deprecated'
    events:
      "10:01:40": 'I, [$time #41]  INFO -- : feature flag multi_currency enabled by ops'
      "10:40:50": 'I, [$time #41]  INFO -- : feature flag multi_currency disabled by ops'
accounts:
  true-account:
    - Invoices were erroring for around 40 minutes this morning, starting just after 10. We'd turned on the multi_currency flag. Turned it back off at 10:41 and everything calmed down.
    - billing 500s 10:02–10:41, caused by the multi-currency feature flag, mitigated by disabling the flag at 10:40
  wrong-start: ["The multi_currency flag was enabled and invoices started failing at 09:15. Flag disabled 10:41."]
  wrong-cause: ["Invoices failed from 10:02. Postgres had failed over. We repointed the app at 10:41."]
  late-fix: ["From 10:02 invoices failed, thanks to the multi_currency flag; we killed the flag at 11:10"]
  all-day-error: ["Invoices failed from 10:02 because of the deprecated update_attributes call; patched at 10:41"]
