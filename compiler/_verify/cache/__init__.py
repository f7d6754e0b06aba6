"""`verify --cache`: reusing the answers of earlier searches."""
