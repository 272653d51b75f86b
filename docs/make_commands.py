"""Write the end of commands.md from the commands' own help: python docs/make_commands.py"""

from argparse import _SubParsersAction
from pathlib import Path

from sqlassay.cli import build_parser

PAGE = Path(__file__).with_name("commands.md")
MARK = "<!-- From here on, written by docs/make_commands.py -->\n"


def _commands(parser):
    nested = [action for action in parser._actions if isinstance(action, _SubParsersAction)]
    return [found for action in nested for sub in action.choices.values() for found in _commands(sub)] or [parser]


def _spelling(action):
    value = action.metavar or "\\|".join(action.choices or ()) or action.dest.upper()
    return " ".join([*action.option_strings[-1:], *([value] if action.nargs != 0 else [])])


def page():
    rows, takers = [], {}
    for command in _commands(build_parser()):
        name = command.prog.removeprefix("sqlassay ")
        actions = [action for action in command._actions if action.dest != "help"]
        for action in (action for action in actions if action.help):
            takers.setdefault((_spelling(action), action.help), []).append(name)
        usage = " ".join([name, *(_spelling(action) for action in actions if not action.option_strings)])
        rows.append(f"| `{usage}` | {command.description} |")
    arguments = (
        f"| `{spelling}` | {', '.join(names)} | {text} |" for (spelling, text), names in sorted(takers.items())
    )
    lines = ["| Command | Does |", "|---|---|", *rows, "", "| Argument | Of | Means |", "|---|---|---|", *arguments]
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n" + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
