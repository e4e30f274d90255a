"""The window around the pages: menus, opening, saving and help."""
