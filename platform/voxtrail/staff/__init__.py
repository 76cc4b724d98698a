"""The pages from which staff run a study, and the frame that all staff pages share."""
