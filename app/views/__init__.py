"""Small viewers and controls. Each also works alone in a notebook."""
