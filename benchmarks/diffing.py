"""Compare two manifests of pipelines with ten checks each, beside compiling one of them."""

import argparse

from timing import SQLASSAY, Command, medians, scratch
from tools import pipelines
from workload import write


def loosened(files, names):
    """Each of the named pipelines loses a check, accepts one more value and has its SQL edited."""
    for name in names:
        checks = files[f"pipelines/configs/{name}.yml"]["checks"]
        del checks[0]
        listing = next(check["accepted_values"] for check in checks if "accepted_values" in check)
        listing["values"] = [*listing["values"], "other"]
        files[f"pipelines/{name}.sql"] += " WHERE id > 0"
    return files


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pipelines", type=int, default=1000)
    names = [f"p{number}" for number in range(parser.parse_args().pipelines)]
    with scratch() as database:
        folder = database.folder
        for side, changed in (("old", []), ("one", names[:1]), ("all", names)):
            Command([SQLASSAY, "compile"], write(folder / side, loosened(pipelines(names), changed))).seconds()

        def diff(*plans):
            return Command([SQLASSAY, "diff", *plans, "--fail-on", "weakened"], folder, fails=True)

        manifest = "{}/out/duckdb/manifest.json".format
        seconds = medians(
            {
                "compile": Command([SQLASSAY, "compile", "old"], folder),
                "diff of manifests, one pipeline changed": diff(manifest("old"), manifest("one")),
                "diff of manifests, all changed": diff(manifest("old"), manifest("all")),
                "diff of projects, one pipeline changed": diff("old", "one"),
            }
        )
    print("\n".join(f"{name}: {s:.2f} s" for name, s in seconds.items()))
