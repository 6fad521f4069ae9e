"""Reading what a space holds, without touching it or its repository."""
