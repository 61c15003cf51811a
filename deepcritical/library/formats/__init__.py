"""One reader for each kind of file. A reader keeps every record that it can, and says what it could not."""
