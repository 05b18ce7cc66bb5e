"""The explorer: one HTML file, computed here and drawn by the scripts in web/."""
