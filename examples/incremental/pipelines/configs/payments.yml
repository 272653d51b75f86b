pipeline: payments
quarantine: quality.held_payments
checks:
  - not_null: { column: currency, on_fail: quarantine }
  - range: { column: amount, min: 0, on_fail: quarantine, fail_above: 50% }
  - unique: [id]
