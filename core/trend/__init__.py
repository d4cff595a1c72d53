"""Change with time: in the rate, and where there are fossils, in the trait itself."""
