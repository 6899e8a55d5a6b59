"""Corners, their depths, and poses from pictures and scans."""
