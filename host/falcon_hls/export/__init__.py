"""One core as a folder that stands alone, for somebody else's system."""
