"""Cleaning, tokenising and rendering text."""
