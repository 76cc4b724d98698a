"""The Django apps that store studies, interviews and results."""
