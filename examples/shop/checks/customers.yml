file: data/customers.csv
checks:
  - unique: [id]
  - accepted_values: { column: country, values: [NO, PT, SE] }
