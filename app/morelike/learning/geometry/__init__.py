"""The shape of a collection: its centre, neighbour graph and kernels. All methods build on it."""
