"""Moving work between a space, the main checkout and branches."""
