"""Trees and traits: the arrays that the models work on, and the readers that make them."""
