"""The table of actions, and the menus, toolbars and shortcuts that are made from it."""
