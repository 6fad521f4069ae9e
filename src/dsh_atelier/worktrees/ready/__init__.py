"""What makes a new space ready to work in."""
