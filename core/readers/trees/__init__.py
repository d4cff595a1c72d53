"""Reading and checking trees."""
