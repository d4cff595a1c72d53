"""Reading tables of traits."""
