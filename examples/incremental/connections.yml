db:
  connector: postgres
