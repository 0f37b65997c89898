"""Notebooks as slides.

Python cuts a notebook into blocks, and marks those that start a slide. The scripts in page/ lay the
blocks out, and go on to a new slide when one is full, since only the browser knows how tall a block
is. reveal.js presents the result.
"""
