"""A reader for each format. Each has `read(file)`, which yields a `RawModel` a building."""
