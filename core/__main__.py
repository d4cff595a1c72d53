"""`python -m traitscope` runs the `traitscope` command."""

import sys
from importlib.metadata import entry_points

# Found as the installed command is, so that the core does not import the app.
(command,) = set(entry_points(group="console_scripts", name="traitscope"))
sys.exit(command.load()())
