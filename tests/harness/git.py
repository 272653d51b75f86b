"""Scratch git repositories, apart from the developer's own settings."""

import os
import shutil
import subprocess

from .tools import require


def environment():
    kept = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    return kept | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments):
    program = require(shutil.which("git"), "git")
    call = [program, "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    subprocess.run(call, cwd=folder, env=environment(), check=True, capture_output=True)


def commit(folder, path="."):
    git(folder, "add", path)
    git(folder, "commit", "-m", "Change")
