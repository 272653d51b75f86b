"""Microsoft's T-SQL parser, which stands in for a SQL Server."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from harness.tools import TOOLS, require

LIBRARY = TOOLS / "scriptdom/Microsoft.SqlServer.TransactSql.ScriptDom.dll"


@contextmanager
def running_parser(folder):
    """Gives a function from a script to its `faults`, `batches` and `functions`. Unfold.cs says more."""
    require(LIBRARY.is_file() and shutil.which("mcs") and shutil.which("mono"), "ScriptDom, with Mono,")
    program, source = folder / "Unfold.exe", Path(__file__).with_name("Unfold.cs")
    subprocess.run(
        ["mcs", f"-r:{LIBRARY}", "-r:System.Web.Extensions,Facades/netstandard.dll", f"-out:{program}", source],
        check=True,
    )
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["mono", program], env={**os.environ, "MONO_PATH": str(LIBRARY.parent)}, **options) as parser:

        def parse(script):
            print(json.dumps(script), file=parser.stdin, flush=True)
            return json.loads(parser.stdout.readline())

        yield parse
