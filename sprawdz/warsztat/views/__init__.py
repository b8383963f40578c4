"""What a notebook shows. Each widget has a plain function behind it, whose output survives saving."""
