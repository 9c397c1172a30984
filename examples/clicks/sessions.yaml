# One row for each visit, from the same topic as clicks.yaml.
name: example-sessions
job: rollup
source:
  topics: [example-clicks]
columns:
  click_id: string
  visitor: string
  page: string
  clicked_at: timestamptz
event-time:
  column: clicked_at
  out-of-orderness: 5m            # A click that is further behind is held for `repair`.
rollup:
  window: {session: 30m}          # A session ends 30 minutes after its last click.
  group-by: [visitor]
  aggregates:
    clicks: count()
    pages: count_distinct(page)
  dedupe-by: [click_id]
table:
  name: examples.sessions         # The clicks are kept in examples.sessions_events, for `repair`.
