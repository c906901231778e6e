"""The front ends. They parse, call the library and present."""
