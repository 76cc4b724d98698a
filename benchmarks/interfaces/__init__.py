"""Every page, API route, periodic job, command and library call, at two sizes."""
