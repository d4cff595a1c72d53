"""What the pages are made of. Each public view also works alone in a notebook."""
