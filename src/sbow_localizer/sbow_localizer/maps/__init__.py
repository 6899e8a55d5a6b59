"""What a map holds, and how it is built and extended."""
