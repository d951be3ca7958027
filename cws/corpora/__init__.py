"""Segmented corpora: reading, naming, converting and scoring them."""
