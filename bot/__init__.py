"""Threadbard's engine, its storage and its command line."""
