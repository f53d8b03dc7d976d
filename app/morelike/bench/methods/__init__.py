"""What --method can name: our own methods, their rivals, and a selector of your own."""
