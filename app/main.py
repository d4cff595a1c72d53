"""The script for `panel serve`: `panel serve app` in a checkout."""

from traitscope.app import Dashboard

Dashboard().servable()
