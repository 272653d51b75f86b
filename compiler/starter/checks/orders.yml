# yaml-language-server: $schema=../.sqlassay/table.schema.json
# For a table that exists already, write "table: schema.name" in place of "file".
file: data/orders.csv
checks:
  - unique: [id]
