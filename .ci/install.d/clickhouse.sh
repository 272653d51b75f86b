# ClickHouse's engine as a library. Only its data frames need pandas and pyarrow.
pip install -q --no-deps 'chdb-core==26.12.*'
