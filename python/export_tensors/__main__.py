import sys

from survhouse.cli import execute, export

sys.exit(execute(export, "python -m export_tensors", sys.argv[1:]))
