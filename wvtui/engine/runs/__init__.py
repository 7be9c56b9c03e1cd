"""Work in other processes: training runs, their folders, and short jobs."""
