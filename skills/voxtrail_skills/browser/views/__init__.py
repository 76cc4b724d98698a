"""The pages and endpoints behind a personal link, and the staff pages that go with them."""
