"""One run on several processes, each with a replica of the tables, over torch.distributed."""
