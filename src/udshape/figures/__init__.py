"""Plots, and text for the terminal."""
