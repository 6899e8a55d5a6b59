"""Finding the pose with a real robot: what it senses, where it may go, and how it gets there."""
