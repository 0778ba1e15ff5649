# A certificate expires, and two services fail. Container logs, one file each.
logs: ["21:00", "27:00"]
failing: ["24:00", "24:26:30"]
relapse: ["25:20", "25:40"]
files:
  gateway.log:
    streams:
      - every: 7
        usual: '$time stdout F {"severity":"INFO","app":"gateway","message":"proxied","route":"/login","status":200,"latency_ms":$n}'
        failing: '$time stdout F {"severity":"ERROR","app":"gateway","message":"upstream returned an error","route":"/login","status":503,"latency_ms":$n}'
      - every: 90
        usual: '$time stdout F {"severity":"WARNING","app":"gateway","message":"rate limit exceeded for client $id"}'
  accounts.log:
    streams:
      - every: 7
        usual: '$time stdout F {"severity":"INFO","app":"accounts","message":"session $id created"}'
        failing: '$time stderr F {"severity":"ERROR","app":"accounts","message":"Get https://idp.internal.example/keys: x509: certificate has expired or is not yet valid"}'
accounts:
  true-account:
    - Nobody could log in from midnight UTC on 4 March. The IdP's cert had expired. A new one was installed at 00:26
      and logins worked again. How many requests failed?
    - "2026-03-04T00:00Z: logins start returning 503. Cause - expired TLS certificate on idp.internal.example. Resolved
      2026-03-04T00:26Z by rotating the certificate."
  wrong-start:
    - Logins failed from 23:15 on 3 March owing to an expired certificate, which we replaced at 00:26.
  wrong-cause:
    - Logins failed from 00:00 on 4 March. It was DNS. We fixed the record at 00:26.
  late-fix:
    - An expired certificate broke logins at 00:00. We renewed it an hour later.
  all-day-error:
    - Logins failed from 00:00 since the gateway's rate limiter was rejecting clients. We lifted the limit at 00:26.
