# A connection pool runs dry. Log4j in Berlin time, with Java stacks.
logs: ["07:00", "13:00"]
failing: ["10:20", "10:58:30"]
relapse: ["11:45", "12:05"]
timezone: Europe/Berlin
files:
  booking.log:
    stamp: "%Y-%m-%d %H:%M:%S,123"
    hours_ahead: 1
    streams:
      - every: 10
        share: 0.7
        usual: $time INFO  [http-nio-8080-exec-$n] c.e.booking.BookingController - Booking $id confirmed in $n ms
        failing: |
          $time ERROR [http-nio-8080-exec-$n] c.e.booking.BookingController - Could not save booking $id
          java.sql.SQLTransientConnectionException: HikariPool-1 - Connection is not available, request timed out after 30000ms.
          	at com.zaxxer.hikari.pool.HikariPool.createTimeoutException(HikariPool.java:696)
          	at com.example.booking.BookingRepository.save(BookingRepository.java:41)
      - every: 120
        usual: $time WARN  [scheduler-1] c.e.booking.RatesClient - Exchange rate feed returned stale data, using cached rates
    events:
      "10:58": $time INFO  [main] c.e.booking.Application - Started Application in 14.2 seconds
accounts:
  true-account:
    - Bookings could not be saved from 11:20 CET on Tuesday as the DB connection pool was exhausted. Bumped
      maximumPoolSize to 50 and restarted at 11:58.
    - "10:20Z booking errors start\n10:31Z paged\n10:45Z found that Hikari had run out of connections\n10:58Z
      restarted with a bigger pool\n11:00Z all clear"
  wrong-start:
    - booking was down from 09:40 CET. The connection pool ran dry. We restarted it at 11:58 CET.
  wrong-cause:
    - Booking failed from 11:20 as the TLS certificate had expired; renewed at 11:58.
  late-fix:
    - Booking errors from 11:20, pool exhaustion. The pool size was raised at 12:30 and that solved it.
  all-day-error:
    - Stale data from the exchange rate feed made bookings fail from 11:20. We restarted the service at 11:58.
