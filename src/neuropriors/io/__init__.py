"""Readers for users' tables and arrays, and for image sets."""
