# A slowdown with no error, after a migration. Pino's numeric levels.
logs: ["13:00", "19:00"]
failing: ["15:45", "16:35"]
relapse: ["17:30", "17:55"]
files:
  catalog.jsonl:
    streams:
      - every: 8
        usual: '{"level":30,"time":"$time","name":"catalog","method":"GET","path":"/products","status":200,"duration_ms":$n,"msg":"request completed"}'
        failing: |
          {"level":40,"time":"$time","name":"catalog","msg":"slow query: SELECT * FROM products WHERE category_id = $n took 41$n ms"}
          {"level":30,"time":"$time","name":"catalog","method":"GET","path":"/products","status":200,"duration_ms":42$n,"msg":"request completed"}
      - every: 240
        usual: '{"level":50,"time":"$time","name":"catalog","msg":"failed to push metrics to statsd: ECONNREFUSED"}'
    events:
      "15:44:30": '{"level":30,"time":"$time","name":"catalog","msg":"applied migration 0042_drop_category_index"}'
      "16:34:50": '{"level":30,"time":"$time","name":"catalog","msg":"applied migration 0043_restore_category_index"}'
accounts:
  true-account:
    - Catalog pages took 4s+ from 10:45am ET. Migration 0042 had dropped the category index. We recreated it at 11:35am
      and latency went back to normal.
    - catalog was slow for 50 minutes starting 15:45 UTC due to slow queries on the products table; added an index at 16:35
  wrong-start:
    - catalog latency was high from 14:30 UTC because a migration dropped an index. Rebuilt the index at 16:35.
  wrong-cause:
    - catalog was slow from 15:45 UTC because the Redis cache was evicting keys. We gave it more memory at 16:35.
  late-fix:
    - catalog was slow from 15:45 UTC, caused by a dropped index; the index was put back at 17:10
  all-day-error:
    - catalog got slow at 15:45 UTC because statsd was refusing connections; we turned metrics off at 16:35
