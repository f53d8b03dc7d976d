"""Collections, their images, stacks and albums, and what is stored about each picture."""
