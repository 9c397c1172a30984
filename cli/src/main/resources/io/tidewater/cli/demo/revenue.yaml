# Revenue by status. It follows the orders' table, so it needs no broker.
name: revenue
job: view
view:
  query: |
    SELECT status, COUNT(*) AS orders, SUM(amount) AS revenue
    FROM shop.orders
    GROUP BY status
table:
  name: shop.revenue
