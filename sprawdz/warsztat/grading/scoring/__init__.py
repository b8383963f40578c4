"""From stored facts to points. It runs no student code and writes no file."""
