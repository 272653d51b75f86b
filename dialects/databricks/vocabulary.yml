same_as: spark
