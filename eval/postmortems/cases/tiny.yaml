# A bad release in a log of some sixty lines.
logs: ["13:30", "15:10"]
failing: ["14:05", "14:30"]
relapse: ["14:45", "14:55"]
files:
  app.log:
    stamp: "%Y-%m-%d %H:%M:%S"
    streams:
      - every: 120
        usual: '$time INFO checkout order $id placed'
        failing: '$time ERROR checkout payment call failed: 502 Bad Gateway from payments-v2'
      - every: 420
        usual: '$time ERROR checkout analytics beacon dropped'
    events:
      "14:03": '$time INFO deployer release 2.8.1 of checkout is live'
      "14:30": '$time INFO deployer rolled checkout back to 2.8.0'
accounts:
  true-account:
    - checkout threw 502s from 14:05 UTC on 3 March; we rolled back 2.8.1 at 14:30 and it recovered
    - "Customers saw 502s at checkout on Tuesday, 14:05 to 14:30. 2.8.1 pointed us at payments-v2, which wasn't ready. Rollback at 14:30."
  wrong-start: ["checkout threw 502s from 13:35 UTC on 3 March; we rolled back 2.8.1 at 14:30 and it recovered"]
  wrong-cause: ["checkout threw 502s from 14:05 UTC because the disk filled up; we cleared it at 14:30 and it recovered"]
  late-fix: ["checkout threw 502s from 14:05 UTC on 3 March; we rolled back 2.8.1 at 14:55 and it recovered"]
  all-day-error: ["checkout threw 502s from 14:05 UTC because analytics beacons were being dropped; we disabled analytics at 14:30 and it recovered"]
