# What is not compared on any CLI. Each CLI's folder has a few more rules.

- why: Ids are random. Which id stands where is still compared.
  id:
    - '\b(?P<kind>[a-z]{2,6})_(?:[0-9A-Za-z]{24,26}|[0-9a-f-]{36})\b'
    - '(?P<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})'

- why: A scenario's own ids are compared as they are.
  text: '\b(\d)\1{7}-0000-4000-8000-\1{12}\b'
  with: '<uuid\1>'

- why: The time of day, as text.
  text: '\d{4}-\d\d-\d\dT\d\d[:-]\d\d[:-]\d\d(?:[.-]\d{3,9}Z|Z)?'
  with: <time>

- why: The date.
  text: '\b20\d\d[/-]\d\d[/-]\d\d\b'
  with: <date>

- why: Times and durations, as numbers, and process ids.
  number: [time, timestamp, '*_ms', '*AtMs', '*[dD]urationMs', '*StreamMs', '*At', '*_at', time.*, 'time_*', '*_time', '*time_seconds', pid]

- why: The system picks the ports.
  text: '(?<=127\.0\.0\.1:)\d+'
  with: <port>
