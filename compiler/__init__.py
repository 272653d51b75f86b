"""Compile data-quality checks into a SQL script that any stock client can run.

files -> read -> Project -> plan -> Plan -> emit -> Statements -> {path: text} -> output
          |                  |               |                 -> execute -> Report -> render
       schemas/        names, gates,     dialects/
                         selection
"""

from .api import Compiled, NodeInfo, Options, compile, init, ls, run, test, validate
from .execute.report import NodeResult, Report
from .faults import Fault, ProjectError, SqlassayError, UnreachableError, UsageError

__all__ = [
    "Compiled",
    "Fault",
    "NodeInfo",
    "NodeResult",
    "Options",
    "ProjectError",
    "Report",
    "SqlassayError",
    "UnreachableError",
    "UsageError",
    "compile",
    "init",
    "ls",
    "run",
    "test",
    "validate",
]
