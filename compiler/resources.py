"""Where the schemas and dialects are, in a checkout and in a wheel."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import yaml

_PACKAGE = Path(__file__).parent
# A wheel nests both folders in the package; a checkout keeps them beside it.
_HOME = _PACKAGE if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent

SCHEMAS = _HOME / "schemas"
DIALECTS = _HOME / "dialects"
STARTER = _PACKAGE / "starter"

YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load_yaml(path: Path) -> Any:
    """For our own files. Users' go through `read`."""
    return yaml.load(path.read_bytes(), YAML_LOADER)


@cache
def load_schema(file_name: str) -> Any:
    return json.loads((SCHEMAS / file_name).read_bytes())


@cache
def dialect_names() -> list[str]:
    return sorted(path.parent.name for path in DIALECTS.glob("*/dialect.yml"))
