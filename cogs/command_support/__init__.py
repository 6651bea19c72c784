"""What command families share, so that none of them imports another."""
