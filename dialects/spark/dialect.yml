# compiler/emit/dialect.py says what each key means.
sqlglot: spark
client: "spark-sql --hiveconf hive.cli.errors.ignore=true -f {}"
schemes: [sc]
packages: [pyspark]
name_quotes: "``"
name_escapes: { "`": "``" }
tables_ignore_case: true
default_schema: default
drops_comment_lines: true
# Spark replaces ${name} anywhere in a statement, until the script has told it not to.
strings: { quote: "\\'", fragile: '[\x00-\x1f\\]|\$(?=\{)', whole: "'{}'", separator: "", run: "{}", code: '\u{:04x}' }
