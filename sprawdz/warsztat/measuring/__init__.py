"""R11: playing a file of questions through a student's own assistant, and saying why each answer failed."""
