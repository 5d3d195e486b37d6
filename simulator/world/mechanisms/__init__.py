"""Optional parts of the world, a file each."""
