"""The parts that `morelike workspace speed --only` can name."""
