"""Keys, signatures and files: their types, their containers, and what is wrong with one."""
