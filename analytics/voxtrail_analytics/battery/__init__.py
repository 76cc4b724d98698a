"""The 18 questions: what is asked (`definition`), in what order (`interview`), and `scoring`."""
