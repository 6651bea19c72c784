"""Work that goes on between replies."""
