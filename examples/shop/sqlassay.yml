gate: true
