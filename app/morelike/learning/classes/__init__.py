"""The methods that sort pictures into classes."""
