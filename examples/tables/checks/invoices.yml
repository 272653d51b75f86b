# yaml-language-server: $schema=../../../schemas/table.schema.json
table: billing.invoices
checks:
  - unique: [id]
  - references: { columns: [account_id], to: billing.accounts, to_columns: [id] }
  - range: { column: total, min: 0 }
  - expression:
      name: paid_in_full
      description: Rounding leaves a few short.
      sql: paid >= total
      where: status = 'settled'
      warn_above: 0
      fail_above: 0.5%
  - freshness: { column: issued_at, max_age: 3d }
