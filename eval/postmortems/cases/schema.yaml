# Code that needs a migration. Node, with a zone offset, and a relapse that never ends.
logs: ["15:00", "21:00"]
failing: ["18:01", "18:33"]
relapse: ["19:30", "21:00"]
files:
  api.log:
    stamp: "%Y-%m-%dT%H:%M:%S-05:00"
    hours_ahead: -5
    streams:
      - every: 15
        usual: '$time [info] GET /users/$n 200'
        failing: |
          $time [error] unhandled rejection
          error: column "last_login" does not exist
              at Parser.parseErrorMessage (/app/node_modules/pg-protocol/dist/parser.js:287:98)
              at getUser (/app/src/users.js:2:20)
          $time [info] GET /users/$n 500
      - every: 200
        usual: '$time [warn] database pool at 8 of 10 connections'
commits:
  - {time: "07:00", subject: Users, tag: v4.1.0, files: {src/users.js: "export function getUser(db) {\n  return db.query('select name from users');\n}\n"}}
  - {time: "17:20", subject: Show the last login, tag: v4.2.0, files: {src/users.js: "export function getUser(db) {\n  return db.query('select name, last_login from users');\n}\n"}}
accounts:
  true-account:
    - The users API returned 500s from 1:01pm EST. We shipped 4.2.0 without running its migration. Ran the migration at 1:33pm.
    - Profile pages broke at 13:01 EST since the code read a last_login column that didn't exist yet; we added the column at 13:33.
    - users 500s from 18:01 UTC, a missing database migration, applied it at 18:33
  wrong-start: ["users API 500s from 12:15 EST; rolled back v4.2.0 at 13:33"]
  wrong-cause: ["users API 500s from 13:01 EST because the database was down; it was restarted at 13:33"]
  late-fix: ["users API 500s from 13:01 EST; rolled back v4.2.0 at 14:10"]
  all-day-error: ["users API 500s from 13:01 EST because the database pool was nearly full; we raised the pool size at 13:33"]
