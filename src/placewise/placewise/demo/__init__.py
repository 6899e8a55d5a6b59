"""The demo: a lost robot at dusk finds itself on a map made by day."""
