"""What an exercise is, and how an answer is run, judged and shown its verdict."""
