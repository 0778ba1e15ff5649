# A backend is killed for its memory. nginx's two logs, and syslog without a year.
logs: ["01:00", "06:00"]
failing: ["03:17", "03:41:20"]
relapse: ["04:30", "04:50"]
files:
  access.log:
    stamp: "%d/%b/%Y:%H:%M:%S +0000"
    streams:
      - every: 6
        usual: 203.0.113.$n - - [$time] "GET /api/search?q=$id HTTP/1.1" 200 12$n "-" "Mozilla/5.0"
        failing: 203.0.113.$n - - [$time] "GET /api/search?q=$id HTTP/1.1" 502 157 "-" "Mozilla/5.0"
      - every: 400
        usual: 203.0.113.$n - - [$time] "GET /api/search?q=$id HTTP/1.1" 502 157 "-" "Mozilla/5.0"
      - every: 60
        usual: 198.51.100.$n - - [$time] "GET /favicon.ico HTTP/1.1" 404 153 "-" "Mozilla/5.0"
  error.log:
    stamp: "%Y/%m/%d %H:%M:%S"
    streams:
      - every: 6
        failing: '$time [error] 812#812: *4$n connect() failed (111: Connection refused) while connecting to upstream, client: 203.0.113.$n, server: example.com, upstream: "http://127.0.0.1:8000/api/search"'
      - every: 150
        usual: '$time [warn] 812#812: *4$n a client request body is buffered to a temporary file /var/cache/nginx/client_temp/00$n'
  syslog:
    stamp: "%b %e %H:%M:%S"
    streams:
      - { every: 300, usual: "$time web1 CRON[31$n]: (root) CMD (run-parts /etc/cron.d)" }
    events:
      "03:16:55": "$time web1 kernel: Out of memory: Killed process 2211 (gunicorn) total-vm:4194304kB, anon-rss:3910212kB"
      "03:16:56": "$time web1 systemd[1]: search.service: Failed with result 'oom-kill'."
      "03:41:10": "$time web1 systemd[1]: Started search.service - Search API."
accounts:
  true-account:
    - Search gave 502s from 03:17 to 03:41 UTC. gunicorn got OOM-killed and systemd didn't bring it back; I started it by
      hand at 03:41.
    - The search backend died at around quarter past three, so nginx returned 502. We brought it back up at 03:41.
  wrong-start:
    - search 502s since 02:30, gunicorn ran out of memory, restarted 03:41
  wrong-cause:
    - Search was down from 03:17 because of a DDoS. We blocked the offending IPs at 03:41.
  late-fix:
    - 502s on search began at 03:17 when gunicorn ran out of memory. It was restarted at 04:15.
  all-day-error:
    - Search returned 502s from 03:17 because nginx was buffering request bodies to temporary files. Restarted at 03:41.
