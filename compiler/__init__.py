"""Compile data-quality checks into a SQL script that any stock client can run.

files -> read -> Project -> plan -> Plan -> emit -> Statements -> {path: text} -> output
          |                  |               |                 -> execute -> Report -> render
       schemas/        names, gates,     dialects/
                         selection
"""

import lazy_loader

# __init__.pyi lists the API. Each name is imported on first use, so that a command loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
