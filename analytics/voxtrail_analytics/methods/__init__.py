"""Published methods behind one interface, compared on the same folds of people.

They are for comparison only: no participant's estimate comes from here.
"""
