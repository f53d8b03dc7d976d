"""Reads one picture file: its pixels and its metadata. Also edits XMP and compares thumbnails."""
