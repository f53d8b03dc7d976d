"""Tables that come in: CSV files and workbooks, and the answers in them."""
