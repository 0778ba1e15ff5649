# A provider times out, shortly after an innocent release. JSON.
logs: ["06:00", "12:00"]
failing: ["09:12", "09:47:30"]
relapse: ["10:30", "10:50"]
files:
  orders.log:
    streams:
      - every: 9
        share: 0.6
        usual: '{"time": "$time", "level": "INFO", "service": "orders", "msg": "POST /orders 200 ${n}ms"}'
        failing: |
          {"time": "$time", "level": "ERROR", "service": "orders", "msg": "Charge failed: request to api.cardgate.example timed out after 10s"}
          {"time": "$time", "level": "INFO", "service": "orders", "msg": "POST /orders 504 100${n}ms"}
      - every: 200
        usual: '{"time": "$time", "level": "ERROR", "service": "orders", "msg": "Could not send the receipt: SMTP mailbox unavailable"}'
    events:
      "08:58": '{"time": "$time", "level": "INFO", "service": "orders", "msg": "Deployed version 5.2.0"}'
      "09:47": '{"time": "$time", "level": "INFO", "service": "orders", "msg": "Switched to the standby card provider"}'
accounts:
  true-account:
    - Orders returned 504s from about 9:10am UTC because our card provider was timing out. We switched to the standby
      provider at 9:47am and the errors stopped.
    - Cardgate had an outage from 09:12 to 09:48 and we couldn't take orders. Moved traffic to the backup at 09:47.
  wrong-start:
    - orders was failing from 09:35 due to an outage at api.cardgate.example; failed over at 09:47
  wrong-cause:
    - Release 5.2.0 broke orders at 09:12 UTC. It recovered after we switched providers at 09:47.
  late-fix:
    - "Start: 09:12 UTC\nImpact: orders 504s\nCause: card provider outage\nFix: restarted orders at 10:15"
  all-day-error:
    - "orders gave 504s from 09:12. Root cause: the SMTP server was unavailable. We failed over at 09:47."
