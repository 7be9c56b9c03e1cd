"""One module or package for each tab. Each is imported when its tab is first shown."""
