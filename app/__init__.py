"""The dashboard, its models, figures and views, and the command line."""
