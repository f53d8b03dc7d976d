from morelike import threads

threads.use_one()  # Most tests run the product in their own process, and not through its command.
