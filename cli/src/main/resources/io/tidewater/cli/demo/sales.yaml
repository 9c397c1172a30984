# Sums the sales of each hour. `tidewater demo` writes this file anew on each run.
name: sales
job: rollup
source:
  topics: [sales]
columns:
  amount: decimal(12,2)
  sold_at: timestamptz
event-time:
  column: sold_at
  out-of-orderness: 20m
rollup:
  window: {tumbling: 1h}
  aggregates:
    sales: count()
    revenue: sum(amount)
table:
  name: shop.hourly_sales
