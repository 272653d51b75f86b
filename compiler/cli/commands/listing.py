from argparse import Namespace
from dataclasses import asdict

from ...wording import printable
from ..console import Exit, print_json
from ..flags import PROJECT, Commands, add_command, add_format, project_options


def register(commands: Commands) -> None:
    add_format(
        add_command(commands, "ls", _ls, "list the nodes in execution order", *PROJECT, "--failed"), "json", "mermaid"
    )


def _ls(arguments: Namespace) -> Exit:
    from ...api.listing import ls
    from ...render.mermaid import render_mermaid

    nodes = ls(arguments.path, **project_options(arguments))
    if arguments.format == "json":
        print_json({"version": 1, "nodes": [asdict(node) for node in nodes]})
        return Exit.OK
    if arguments.format == "mermaid":
        print(render_mermaid(nodes))
        return Exit.OK
    width = min(max(len(node.name) for node in nodes), 60)
    print("\n".join(printable(f"{node.kind}  {node.name.ljust(width)}  {node.file}") for node in nodes))
    return Exit.OK
