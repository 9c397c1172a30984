# Every click, once, though browsers send some of them twice.
name: example-clicks
job: ingest
source:
  topics: [example-clicks]
columns:
  click_id: string
  visitor: string
  page: string
  clicked_at: timestamptz
event-time:
  column: clicked_at
  out-of-orderness: 5m
ingest:
  dedupe-by: [click_id]           # Without this, each record is a row.
table:
  name: examples.clicks
  # The buckets let each writer read only its own click ids after a rescale.
  partition-by: ["day(clicked_at)", "bucket(4, click_id)"]
