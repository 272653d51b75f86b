# yaml-language-server: $schema=.sqlassay/sqlassay.schema.json
# A pipeline's rows stay out of its sinks if one of its own checks fails.
gate: true
