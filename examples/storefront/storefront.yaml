# One topic with several kinds of event, split by the field "type".
name: example-storefront
source:
  topics: [example-storefront]
event-time:                       # The top level gives every entry its defaults.
  column: at
  out-of-orderness: 5m
tables:
  - when: {field: type, equals: view}
    job: ingest
    where: "is_bot IS NOT TRUE"   # A view without the field is kept.
    columns:
      visitor: string
      page: string
      at: timestamptz
      is_bot: {type: boolean, store: false}       # Only the filter reads it.
    table: {name: storefront.views}

  - when: {field: type, equals: order}
    job: upsert
    columns:
      order_id: string
      revision: long
      status: string
      cents: {type: long, store: false}
      amount: {type: "decimal(12,2)", expr: "cents * 0.01"}
      at: timestamptz
    upsert: {key: [order_id], order-by: [revision]}
    table: {name: storefront.orders, partition-by: ["bucket(4, order_id)"]}

  - when: {field: type, equals: review}
    job: ingest
    columns: {order_id: string, stars: int, at: timestamptz}
    table: {name: storefront.reviews}
