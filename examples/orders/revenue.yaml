# Revenue by status, kept right as orders are updated and cancelled. A view reads tables, and needs no broker.
name: example-revenue
job: view
view:
  query: |
    SELECT status, COUNT(*) AS orders, SUM(amount) AS revenue
    FROM examples.orders
    GROUP BY status
table:
  name: examples.revenue
