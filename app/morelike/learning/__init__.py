"""Arrays in, arrays out: learners, selectors, and the geometry that they share."""
