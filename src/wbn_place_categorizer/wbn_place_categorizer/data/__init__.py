"""Labelled pictures, and the readers of folders, COLD, VPC and SPED."""
