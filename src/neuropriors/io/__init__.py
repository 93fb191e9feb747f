"""Users' files, turned into tables and arrays."""
