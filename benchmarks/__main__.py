import argparse
import os
import platform
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

PARTS = ("evaluation", "inputs", "training", "scaling", "course", "site")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Print the tables of docs/performance.md."
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    for graph in ("fb15k-237", "codex-s"):
        parser.add_argument(f"--{graph}", default=graph, help="a local copy, to spare the download")
    parser.add_argument("--site", type=Path, help="a built site, to spare the build")
    options = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "torch", "pykeen", "ogb"))
    libraries = f"Python {platform.python_version()}, {libraries}"
    print(f"{os.cpu_count()} cores, {platform.machine()}, {libraries}")
    for part in options.only:
        import_module(f"benchmarks.{part}").run(options)
