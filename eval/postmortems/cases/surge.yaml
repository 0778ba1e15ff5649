# A known error surges, beneath a far louder one. Two services.
logs: ["06:00", "13:00"]
failing: ["09:40", "10:05"]
relapse: ["10:20", "10:26"]
files:
  web.log:
    streams:
      - every: 5
        share: 0.35
        usual: 'time=$time level=INFO svc=web method=GET path=/cart status=200 ms=$n'
        failing: |
          time=$time level=ERROR svc=web msg="inventory call failed" err="rpc error: code = Unavailable"
          time=$time level=INFO svc=web method=GET path=/cart status=503 ms=$n
      - every: 300
        usual: |
          time=$time level=ERROR svc=web msg="inventory call failed" err="rpc error: code = Unavailable"
          time=$time level=INFO svc=web method=GET path=/cart status=503 ms=$n
      - every: 8
        usual: 'time=$time level=ERROR svc=web msg="recommendations timed out, hiding the panel"'
  inventory.log:
    streams:
      - every: 10
        usual: 'time=$time level=INFO svc=inventory msg="stock read" sku=$id'
        failing: 'time=$time level=ERROR svc=inventory msg="accept tcp [::]:9000: accept4: too many open files"'
    events:
      "07:15": 'time=$time level=INFO svc=inventory msg="starting" version=3.3.0'
      "10:05": 'time=$time level=INFO svc=inventory msg="starting" version=3.3.0'
accounts:
  true-account:
    - Carts gave intermittent 503s from 09:40 until 10:05. Inventory was leaking file descriptors. Bounced it at 10:05.
    - web returned 503s from 09:40 because the inventory service was down; we restarted inventory at 10:05 and it recovered
    - "Between 09:40 and 10:05 UTC about a third of cart requests failed. The root cause was inventory hitting its ulimit. On-call restarted the pods at 10:04, and error rates returned to normal within a minute."
  wrong-start: ["Carts gave 503s from 09:00. Inventory ran out of file handles. Restarted at 10:05."]
  wrong-cause: ["web returned 503s from 09:40 because the tax service was down; we restarted it at 10:05", "web returned 503s from 09:40 after a traffic spike; we scaled up at 10:05", "web returned 503s from 09:40 because inventory ran out of memory; we restarted it at 10:05"]
  late-fix: ["Carts gave 503s from 09:40. Inventory had too many open files. We raised the ulimit at 10:20 and that fixed it."]
  all-day-error: ["web returned 503s from 09:40 because the recommendations service was timing out; we disabled it at 10:05"]
