# Every tier that each customer has had. A batch in which many tiers are missing is kept from readers.
name: customers
job: history
source:
  topics: [customers]
columns:
  customer_id: string
  tier: string
  email: string
  changed_at: timestamptz
event-time:
  column: changed_at
history:
  key: [customer_id]
  track: [tier]
  delete-when: {field: op, equals: delete}
publish:
  max-null-share: {tier: 10%}
table:
  name: examples.customers
