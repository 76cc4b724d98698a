"""Forms gather and parse. The services that they feed decide what is allowed."""
