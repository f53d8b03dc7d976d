"""Colleagues who only answer: their links, their questions, and how well they agree."""
