"""General widgets and the theme. Nothing here knows about datasets."""
