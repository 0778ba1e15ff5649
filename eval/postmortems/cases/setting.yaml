# A changed setting, in a repository without tags. A quiet service, whose logs name commits.
logs: ["12:00", "20:00"]
failing: ["16:30", "17:12"]
relapse: ["18:20", "18:50"]
files:
  notifier.log:
    stamp: "%Y-%m-%d %H:%M:%S,000"
    streams:
      - every: 60
        usual: $time - notifier.worker - INFO - delivered message $id
        failing: "$time - notifier.worker - ERROR - delivery of $id failed: ReadTimeout: sms.example.net did not answer within SEND_TIMEOUT=0.05"
      - every: 600
        usual: "$time - notifier.templates - WARNING - no translation for locale nb_NO, falling back to en"
    events:
      "12:00": $time - notifier - INFO - starting notifier, commit $commit1
      "16:29:30": $time - notifier - INFO - starting notifier, commit $commit3
      "17:12": $time - notifier - INFO - starting notifier, commit $commit4
commits:
  - time: "08:00"
    subject: Send messages
    files:
      notifier/settings.py: "SEND_TIMEOUT = 5\nRETRIES = 2\n"
      notifier/worker.py: |
        from notifier import settings

        def send(client, message):
            return client.post(message, timeout=settings.SEND_TIMEOUT)
  - { time: "15:10", subject: Tune the worker, files: { notifier/settings.py: "SEND_TIMEOUT = 0.05\nRETRIES = 2\n" } }
  - { time: "15:50", subject: Add a README, files: { README.md: Sends messages. } }
  - { time: "17:05", subject: Restore the time-out, files: { notifier/settings.py: "SEND_TIMEOUT = 5\nRETRIES = 2\n" } }
accounts:
  true-account:
    - SMS deliveries failed from 16:30 UTC after someone lowered SEND_TIMEOUT to 50 ms. We put it back and redeployed at
      17:12.
    - The 16:29 deploy broke the notifier. A fix went out at 17:12 and messages have been flowing since.
  wrong-start:
    - The notifier stopped delivering at 15:00 because the send timeout was set too low; reverted at 17:12.
  wrong-cause:
    - notifier failed from 16:30 because RabbitMQ was down; we restarted the broker at 17:12
  late-fix:
    - Deliveries failed from 16:30. A config change made the timeout too short. We corrected it at 18:00.
  all-day-error:
    - Missing Norwegian translations broke deliveries from 16:30. We added them at 17:12.
