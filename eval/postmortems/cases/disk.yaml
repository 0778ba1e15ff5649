# A full disk, across midnight, with no record of the fix. logfmt.
logs: ["20:00", "26:30"]
failing: ["23:35", "24:20:30"]
relapse: ["25:15", "25:40"]
files:
  uploads.log:
    stamp: "%Y-%m-%dT%H:%M:%SZ"
    streams:
      - every: 9
        share: 0.6
        usual: ts=$time level=info service=uploads msg="PUT /files 200 ${n}ms"
        failing: |
          ts=$time level=error service=uploads msg="Cannot write /var/spool/uploads/$id.tmp: No space left on device"
          ts=$time level=info service=uploads msg="PUT /files 500 ${n}ms"
      - every: 200
        usual: 'ts=$time level=error service=uploads msg="Thumbnail failed: unsupported image format"'
accounts:
  true-account:
    - The spool disk filled up and uploads failed from 23:35 on March 3rd. Fixed by deleting old temp files at 00:20.
    - no one could upload last night, 11:35pm till about 12:20am. /var/spool was at 100%. wiped the old tmp files at
      12:20am
  wrong-start:
    - uploads returned 500s from 10:30pm, the disk was full; we freed space at 12:20am
  wrong-cause:
    - uploads failed from 23:35 UTC due to a memory leak, until we restarted it at 00:20
  late-fix:
    - uploads failed from 23:35 when the disk filled up. We grew the volume at 01:00, which fixed it.
  all-day-error:
    - uploads failed from 23:35; the culprit was the thumbnail errors on unsupported images; we disabled thumbnails at
      00:20
