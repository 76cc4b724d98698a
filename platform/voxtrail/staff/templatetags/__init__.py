"""Tags for the frame that every staff page sits in."""
