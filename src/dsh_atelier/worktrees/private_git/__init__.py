"""The git directory that a space's sandbox has in place of the repository's, and keeping the two in step."""
