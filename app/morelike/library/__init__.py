"""Collections: scanning, decoding, thumbnails and the vector store."""
