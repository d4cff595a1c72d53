"""A landscape between the bounds: any force on the trait, with or without hard walls."""
