same_as: databricks
